/** A fault that stops a file from being read any further. */
export class Refusal extends Error {}

/** Keeps the answer for a file full of faults far below the protocol's line limit. */
const MAX_ERRORS = 100;

/** Collects the faults in a file's values. */
export class Faults {
  /** @type {{field: string, message: string}[]} */
  errors = [];

  /** @param {(string | number)[]} path */
  add(path, problem) {
    if (this.errors.length === MAX_ERRORS) return;
    const field = path.join(".");
    this.errors.push({ field, message: `${field} ${problem}` });
  }
}
