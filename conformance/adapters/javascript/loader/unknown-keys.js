/** Decides which unknown keys are refused (CONFIG-31 to CONFIG-35). */

const fold = (key) => key.toLowerCase().replace(/[_ -]/g, "");

/**
 * @param {string} key an unknown key
 * @param {string[]} siblings the fields of the key's own object
 * @param {string[]} settings the fields of the top level in either syntax, of `loop` and of `memory`
 */
export function couldHideASetting(key, siblings, settings) {
  if (key.startsWith("x-")) return false;
  if (key === "<<" || /[^\0-\x7f]/.test(key)) return true;
  const folded = fold(key);
  return (
    /tool|approval|permission/.test(folded) ||
    (folded !== "version" && foldAll(settings).includes(folded)) ||
    foldAll(siblings).some((field) => oneEditApart(folded, field))
  );
}

const foldedFields = new WeakMap();

/** Remembers its results, since one file can hold a hundred thousand unknown keys. */
function foldAll(fields) {
  if (!foldedFields.has(fields)) foldedFields.set(fields, fields.map(fold));
  return foldedFields.get(fields);
}

function oneEditApart(a, b) {
  if (a === b || Math.abs(a.length - b.length) > 1) return false;
  let at = 0;
  while (a[at] === b[at]) at++;
  const restsMatch = (skipA, skipB) => a.slice(at + skipA) === b.slice(at + skipB);
  const swapped = a[at] === b[at + 1] && a[at + 1] === b[at];
  return restsMatch(1, 0) || restsMatch(0, 1) || restsMatch(1, 1) || (swapped && restsMatch(2, 2));
}
