/** A short run of a sorted map's entries, in key order. */
export interface Leaf<Value> {
  readonly keys: readonly string[];
  /** A frozen view or another map refers to it, so it is never changed again. */
  shared: boolean;
  at(slot: number): Value;
  values(): readonly Value[];
  replace(slot: number, value: Value): void;
  insert(slot: number, key: string, value: Value): void;
  remove(slot: number): void;
  /** A copy that is not shared. */
  slice(from?: number, to?: number): Leaf<Value>;
}

/** Holds each value as it is given. */
export class PlainLeaf<Value> implements Leaf<Value> {
  readonly keys: string[];
  readonly #values: Value[];
  shared = false;

  constructor(keys: string[] = [], values: Value[] = []) {
    this.keys = keys;
    this.#values = values;
  }

  at(slot: number): Value {
    return this.#values[slot] as Value;
  }

  values(): readonly Value[] {
    return this.#values;
  }

  replace(slot: number, value: Value): void {
    this.#values[slot] = value;
  }

  insert(slot: number, key: string, value: Value): void {
    this.keys.splice(slot, 0, key);
    this.#values.splice(slot, 0, value);
  }

  remove(slot: number): void {
    this.keys.splice(slot, 1);
    this.#values.splice(slot, 1);
  }

  slice(from?: number, to?: number): PlainLeaf<Value> {
    return new PlainLeaf(this.keys.slice(from, to), this.#values.slice(from, to));
  }
}
