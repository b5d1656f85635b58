/** Parses a Markdown file's header, with every scalar as text (MARKDOWN-12 to MARKDOWN-16). */

import { EVENT_ID, getScalarValue, parseEvents, YAMLException } from "js-yaml";

import { Refusal } from "./refusal.js";
import { TreeBuilder } from "./tree.js";

export function parseYaml(header) {
  try {
    return buildTree(header, parseEvents(header, {}));
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const place = error.mark ? ` at line ${error.mark.line + 1} of the header` : "";
    throw new Refusal(`broken YAML${place}: ${error.reason}`);
  }
}

function buildTree(header, events) {
  const tree = new TreeBuilder();
  for (const event of events) {
    if (event.tagStart >= 0) throw new Refusal("the header has a tag");
    switch (event.type) {
      case EVENT_ID.ALIAS:
        throw new Refusal("the header has an alias");
      case EVENT_ID.DOCUMENT:
        if (event !== events[0]) throw new Refusal("the header holds more than one YAML document");
        break;
      case EVENT_ID.MAPPING:
        tree.open(new Map());
        break;
      case EVENT_ID.SEQUENCE:
        tree.open([]);
        break;
      case EVENT_ID.SCALAR:
        tree.add(getScalarValue(header, event));
        break;
      case EVENT_ID.POP:
        tree.close();
        break;
    }
  }
  return tree.root;
}
