/** Parses JSON with comments and trailing commas (CONFIG-9 to CONFIG-19). */

import { printParseErrorCode, visit } from "jsonc-parser";

import { Refusal } from "./refusal.js";
import { TreeBuilder } from "./tree.js";

export function parseJson(text) {
  const tree = new TreeBuilder();
  const visitor = {
    onObjectBegin: () => tree.open(new Map()),
    onArrayBegin: () => tree.open([]),
    onObjectEnd: () => tree.close(),
    onArrayEnd: () => tree.close(),
    onObjectProperty: (key) => tree.add(key),
    onLiteralValue: (value) => tree.add(value),
    onError(code, _offset, _length, line, column) {
      throw new Refusal(
        `broken JSON at line ${line + 1}, column ${column + 1}: ${printParseErrorCode(code)}`,
      );
    },
  };
  // The library ends a `//` comment at CR too. A tab does not end one, and is like CR everywhere else.
  visit(text.replaceAll("\r", "\t"), visitor, { allowTrailingComma: true });
  return tree.root;
}
