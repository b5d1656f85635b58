/**
 * The types of values. A type reads a parsed value into its canonical form, and reports its faults.
 *
 * @typedef {(value: unknown, path: (string | number)[], faults: import("./refusal.js").Faults) => any} Type
 */

const MAX_INTEGER = 2 ** 31 - 1;

/** @returns {Type} */
function scalar(expected, accepts) {
  return (value, path, faults) => {
    if (accepts(value)) return value;
    faults.add(path, `must be ${expected}`);
    return undefined;
  };
}

const isText = (value) => typeof value === "string";

function isSemanticVersion(value) {
  const parts = /^(\d+\.\d+\.\d+)(?:-([\dA-Za-z.-]+))?(?:\+([\dA-Za-z.-]+))?$/.exec(value);
  if (!parts) return false;
  const [core, prerelease, build] = parts.slice(1).map((part) => part?.split(".") ?? []);
  const hasLeadingZero = [...core, ...prerelease].some((identifier) => /^0\d+$/.test(identifier));
  return !hasLeadingZero && !prerelease.includes("") && !build.includes("");
}

export const text = scalar("text", isText);
export const boolean = scalar("true or false", (value) => typeof value === "boolean");
export const name = scalar("text that is not blank", (value) => isText(value) && /[^ \t\n\f\r]/.test(value));
export const version = scalar("a semantic version", (value) => isText(value) && isSemanticVersion(value));

export function oneOf(...choices) {
  return scalar(`one of ${choices.join(", ")}`, (value) => choices.includes(value));
}

export function integerFrom(least) {
  const accepts = (value) => Number.isInteger(value) && value >= least && value <= MAX_INTEGER;
  return scalar(`an integer from ${least} to ${MAX_INTEGER}`, accepts);
}

/** @returns {Type} */
export function listOf(itemType) {
  const list = scalar("a list", Array.isArray);
  return (value, path, faults) =>
    list(value, path, faults)?.map((item, index) => itemType(item, [...path, index], faults));
}

/**
 * @param {Record<string, Type>} fields a field whose type gives `undefined` is left out
 * @param {{required?: string[], hidesASetting?: (key: string) => boolean}} rules
 * @returns {Type}
 */
export function record(fields, { required = [], hidesASetting = () => false }) {
  const mapping = scalar("an object", (value) => value instanceof Map);
  return (value, path, faults) => {
    if (!mapping(value, path, faults)) return undefined;
    const result = {};
    for (const [key, type] of Object.entries(fields)) {
      if (value.has(key)) {
        const member = type(value.get(key), [...path, key], faults);
        if (member !== undefined) result[key] = member;
      } else if (required.includes(key)) {
        faults.add([...path, key], "is required");
      }
    }
    for (const key of value.keys()) {
      if (!Object.hasOwn(fields, key) && hidesASetting(key)) {
        faults.add([...path, key], "is not a field here, and ignoring it could drop a setting");
      }
    }
    return result;
  };
}
