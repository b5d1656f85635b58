/** Loads an agent file of either syntax. */

import { extname } from "node:path";

import { withDefaults } from "./defaults.js";
import { readHeaderFields, readJsonFields } from "./fields.js";
import { splitFrame } from "./frame.js";
import { parseJson } from "./json-syntax.js";
import { Faults, Refusal } from "./refusal.js";
import { readText } from "./text.js";
import { parseYaml } from "./yaml-syntax.js";

/**
 * @typedef {object} Loaded holds either `agent` or `errors`
 * @property {object} [agent] the canonical agent
 * @property {{message: string, field?: string}[]} [errors]
 * @property {string} [statedName] the name in a refused file, if it can be read (REGISTRY-15)
 */

/** @returns {Loaded} */
export function load(path) {
  try {
    return path.endsWith(".md") ? loadMarkdown(readText(path)) : loadJson(readText(path));
  } catch (error) {
    if (error instanceof Refusal) return { errors: [{ message: error.message }] };
    throw error;
  }
}

export function hasAgentSuffix(fileName) {
  return [".md", ".json"].includes(extname(fileName));
}

function loadJson(text) {
  return toAgent(parseJson(text), readJsonFields);
}

function loadMarkdown(text) {
  const { header, body } = splitFrame(text);
  return toAgent(parseYaml(header), readHeaderFields, body === "" ? {} : { identity: body });
}

function toAgent(mapping, readFields, furtherFields = {}) {
  if (!(mapping instanceof Map)) throw new Refusal("the top level is not a mapping of keys to values");
  const faults = new Faults();
  const agent = withDefaults({ ...readFields(mapping, faults), ...furtherFields });
  const { maxCallHistory, loopThreshold } = agent.loop;
  if (maxCallHistory < loopThreshold) {
    faults.add(
      ["loop", "maxCallHistory"],
      `(${maxCallHistory}) is below loop.loopThreshold (${loopThreshold})`,
    );
  }
  if (faults.errors.length === 0) return { agent };
  const name = mapping.get("name");
  return { errors: faults.errors, statedName: typeof name === "string" ? name : undefined };
}
