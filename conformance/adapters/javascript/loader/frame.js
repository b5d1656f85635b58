/** Splits a Markdown file at its fences (MARKDOWN-7 to MARKDOWN-11). */

import { Refusal } from "./refusal.js";
import { trim } from "./trim.js";

const FENCE = /^---[ \t]*$/;
const BLANK = /^[ \t]*$/;

/** @returns {{header: string, body: string}} the header with its last line end, and the trimmed body */
export function splitFrame(text) {
  const lines = text.split(/\r?\n/);
  const opening = lines.findIndex((line) => !BLANK.test(line));
  if (opening < 0 || !FENCE.test(lines[opening]))
    throw new Refusal("the file does not begin with a line ---");
  const closing = lines.findIndex((line, index) => index > opening && FENCE.test(line));
  if (closing < 0) throw new Refusal("no line --- closes the header");
  return {
    header: `${lines.slice(opening + 1, closing).join("\n")}\n`,
    body: trim(lines.slice(closing + 1).join("\n"), " \t\n"),
  };
}
