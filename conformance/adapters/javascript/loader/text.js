/** Reads an agent file as text (CONFIG-8, CONFIG-14, CONFIG-18). */

import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";

import { Refusal } from "./refusal.js";

const MAX_BYTES = 1024 * 1024;

/** @returns {string} the text, without a first BOM */
export function readText(path) {
  const bytes = readBytes(path);
  if (!isUtf8(bytes)) throw new Refusal("the file is not UTF-8");
  return new TextDecoder().decode(bytes);
}

function readBytes(path) {
  try {
    const stats = statSync(path);
    // Reading a pipe or a device might never end.
    if (!stats.isFile()) throw new Refusal("this is not a regular file");
    if (stats.size > MAX_BYTES) throw new Refusal("the file is larger than 1 MiB");
    return readFileSync(path);
  } catch (error) {
    throw error.syscall ? new Refusal(`the file cannot be read (${error.code})`) : error;
  }
}
