/** Builds a value from parser events, under the rules of both syntaxes (CONFIG-15, -17 and -19). */

import { Refusal } from "./refusal.js";

const MAX_DEPTH = 32;

/** Mappings become `Map`s, so that a key such as `__proto__` is like any other. */
export class TreeBuilder {
  root;
  /** The open collections, each mapping with the key that still waits for its value. */
  #open = [];

  /** Adds a list item or, by turns, a mapping's key and its value. */
  add(value) {
    if (typeof value === "string" && !value.isWellFormed()) {
      throw new Refusal("a string holds half of a surrogate pair");
    }
    const parent = this.#open.at(-1);
    if (!parent) {
      this.root = value;
    } else if (Array.isArray(parent.collection)) {
      parent.collection.push(value);
    } else if (parent.key === undefined) {
      if (typeof value !== "string") throw new Refusal("a key is not text");
      if (parent.collection.has(value)) throw new Refusal(`the key ${JSON.stringify(value)} is repeated`);
      parent.key = value;
    } else {
      parent.collection.set(parent.key, value);
      parent.key = undefined;
    }
  }

  /** @param {Map<string, unknown> | unknown[]} collection an empty one, which is filled until `close` */
  open(collection) {
    if (this.#open.length === MAX_DEPTH) throw new Refusal(`the nesting is more than ${MAX_DEPTH} deep`);
    this.add(collection);
    this.#open.push({ collection, key: undefined });
  }

  close() {
    this.#open.pop();
  }
}
