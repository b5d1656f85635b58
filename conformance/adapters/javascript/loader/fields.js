/** The fields of both syntaxes, as the tables in spec/json.md and spec/markdown.md give them. */

import { trim } from "./trim.js";
import { boolean, integerFrom, listOf, name, oneOf, record, text, version } from "./types.js";
import { couldHideASetting } from "./unknown-keys.js";

const texts = listOf(text);
const count = integerFrom(1);
const approvalMode = oneOf("auto", "safe_only", "always_ask");

/** An object in which an unknown key may be refused. */
function settings(fields, required) {
  const siblings = Object.keys(fields);
  return record(fields, { required, hidesASetting: (key) => couldHideASetting(key, siblings, ALL_SETTINGS) });
}

function examples(...members) {
  return listOf(record(Object.fromEntries(members.map((member) => [member, text])), { required: members }));
}

const LOOP_FIELDS = {
  max_iterations: count,
  maxCallHistory: count,
  loopThreshold: integerFrom(2),
  loopTimeWindowMs: count,
  on_error: oneOf("retry", "abort", "ask"),
  hooks: texts,
};

const MEMORY_FIELDS = { sensorySize: count, shortTermSize: count, enableVectorSearch: boolean };

const JSON_FIELDS = {
  name,
  version,
  description: text,
  identity: text,
  agent_type: oneOf("task_oriented", "conversational"),
  approval_mode: approvalMode,
  tools: texts,
  personality: texts,
  speaking_style: texts,
  behavior_guidelines: texts,
  prohibited_actions: texts,
  thinking_examples: examples("task", "reasoning", "action"),
  examples: examples("user", "assistant"),
  loop: settings(LOOP_FIELDS),
  memory: settings(MEMORY_FIELDS),
};

/** MARKDOWN-19. */
function absentIfEmpty(type) {
  return (value, path, faults) => (value === "" ? undefined : type(value, path, faults));
}

const headerText = absentIfEmpty(text);

/** MARKDOWN-17. */
const headerTexts = absentIfEmpty((value, path, faults) =>
  typeof value === "string" ? [value] : texts(value, path, faults),
);

/** MARKDOWN-18 and MARKDOWN-20. */
function headerTools(value, path, faults) {
  if (typeof value !== "string") return texts(value, path, faults);
  if (value === "") faults.add(path, "is empty: leave it out for all tools, or write [] for none");
  return value
    .split(/[,，]/)
    .map((piece) => trim(piece, " \t"))
    .filter((piece) => piece !== "");
}

const HEADER_FIELDS = {
  name,
  description: headerText,
  preferredModel: headerText,
  approvalMode,
  tools: headerTools,
  whenToUse: headerTexts,
  whenNotToUse: headerTexts,
  personality: headerTexts,
  behaviorGuidelines: headerTexts,
  prohibitedActions: headerTexts,
};

const CANONICAL_SPELLING = {
  approvalMode: "approval_mode",
  behaviorGuidelines: "behavior_guidelines",
  prohibitedActions: "prohibited_actions",
};

const ALL_SETTINGS = [JSON_FIELDS, HEADER_FIELDS, LOOP_FIELDS, MEMORY_FIELDS].flatMap(Object.keys);

const jsonAgent = settings(JSON_FIELDS, ["name"]);
const header = settings(HEADER_FIELDS, ["name"]);

/** The canonical fields that a JSON file's object states. */
export function readJsonFields(mapping, faults) {
  return jsonAgent(mapping, [], faults);
}

/** The canonical fields that a Markdown file's header states. */
export function readHeaderFields(mapping, faults) {
  const stated = Object.entries(header(mapping, [], faults));
  return Object.fromEntries(stated.map(([key, value]) => [CANONICAL_SPELLING[key] ?? key, value]));
}
