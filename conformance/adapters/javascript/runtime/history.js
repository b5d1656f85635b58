/** One run's call history, which detects loops (steps 3.1 and 3.5 in spec/running.md). */
export class CallHistory {
  #limits;
  #records = [];
  /** A number for each distinct call of this run, still recorded or not. */
  #numbers = new Map();

  /** @param {{maxCallHistory: number, loopThreshold: number, loopTimeWindowMs: number}} limits */
  constructor(limits) {
    this.#limits = limits;
  }

  /** @returns {{isLoop: boolean, isNew: boolean}} `isNew` if no earlier call of the run is the same */
  record(call, now) {
    const { maxCallHistory, loopThreshold, loopTimeWindowMs } = this.#limits;
    const spelling = canonicalJson([call.name, call.arguments]);
    const isNew = !this.#numbers.has(spelling);
    if (isNew) this.#numbers.set(spelling, this.#numbers.size);
    const number = this.#numbers.get(spelling);

    this.#records.push({ number, time: now });
    if (this.#records.length > maxCallHistory) this.#records.shift();
    const same = this.#records.filter((old) => old.number === number && now - old.time <= loopTimeWindowMs);
    return { isLoop: same.length >= loopThreshold, isNew };
  }

  keepOnlyNewest() {
    this.#records = this.#records.slice(-1);
  }
}

/** Equal JSON values get equal text, whatever the order of their keys. */
function canonicalJson(value) {
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonicalJson)}]`;
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`)}}`;
}
