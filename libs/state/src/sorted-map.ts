const maxLeafSize = 512;

interface Leaf<Value> {
  keys: string[];
  values: Value[];
  /** A frozen view refers to `values`, so a change must copy it first. */
  shared: boolean;
}

interface Place {
  readonly key: string;
  readonly at: number;
  readonly slot: number;
}

/**
 * A map in key order, as a list of short sorted arrays. Listing by prefix needs the order, and a
 * snapshot needs a view that stays still while entries keep applying, without copying every row.
 */
export class SortedMap<Value> {
  /** None is empty. */
  readonly #leaves: Leaf<Value>[] = [];
  /**
   * For each leaf but the first, a key that parts it from the one before. Searching these, and not the
   * leaves, follows a quarter of the pointers, and in a large map nearly every pointer is a cache miss.
   */
  readonly #bounds: string[] = [];
  #size = 0;
  /** Where the last key looked for is, or belongs. A command reads a key and then writes it. */
  #found: Place | undefined;

  get size(): number {
    return this.#size;
  }

  get(key: string): Value | undefined {
    const { at, slot } = this.#find(key);
    const leaf = this.#leaves[at];
    return leaf?.keys[slot] === key ? leaf.values[slot] : undefined;
  }

  set(key: string, value: Value): void {
    if (this.#leaves.length === 0) this.#leaves.push({ keys: [], values: [], shared: false });
    const { at, slot } = this.#find(key);
    const { keys, values } = this.#writable(at);
    if (keys[slot] === key) {
      values[slot] = value;
      return;
    }
    keys.splice(slot, 0, key);
    values.splice(slot, 0, value);
    this.#size++;
    this.#found = undefined;
    if (keys.length <= maxLeafSize) return;
    const half = maxLeafSize / 2;
    this.#bounds.splice(at, 0, keys[half] as string);
    this.#leaves.splice(
      at,
      1,
      { keys: keys.slice(0, half), values: values.slice(0, half), shared: false },
      { keys: keys.slice(half), values: values.slice(half), shared: false },
    );
  }

  delete(key: string): void {
    if (this.get(key) === undefined) return;
    const { at, slot } = this.#find(key);
    const { keys, values } = this.#writable(at);
    keys.splice(slot, 1);
    values.splice(slot, 1);
    this.#size--;
    this.#found = undefined;
    if (keys.length > 0) return;
    this.#leaves.splice(at, 1);
    this.#bounds.splice(Math.max(0, at - 1), 1);
  }

  /** Replaces each value, in key order. */
  update(next: (value: Value) => Value): void {
    for (const leaf of this.#leaves) {
      leaf.values = leaf.values.map(next);
      leaf.shared = false;
    }
  }

  /** The entries from a key on. The map must not change meanwhile. */
  *from(key: string): Generator<[string, Value]> {
    for (let at = this.#leafFor(key); at < this.#leaves.length; at++) {
      const { keys, values } = this.#leaves[at] as Leaf<Value>;
      for (let slot = firstAtOrAfter(keys, key); slot < keys.length; slot++) {
        yield [keys[slot] as string, values[slot] as Value];
      }
    }
  }

  /** All the values as they are now, in runs. Later changes do not show in them. */
  freeze(): (readonly Value[])[] {
    for (const leaf of this.#leaves) leaf.shared = true;
    return this.#leaves.map((leaf) => leaf.values);
  }

  #find(key: string): Place {
    if (this.#found?.key === key) return this.#found;
    const at = this.#leafFor(key);
    this.#found = { key, at, slot: firstAtOrAfter(this.#leaves[at]?.keys ?? [], key) };
    return this.#found;
  }

  #leafFor(key: string): number {
    const at = firstAtOrAfter(this.#bounds, key);
    return this.#bounds[at] === key ? at + 1 : at;
  }

  #writable(at: number): Leaf<Value> {
    const leaf = this.#leaves[at] as Leaf<Value>;
    if (leaf.shared) leaf.values = leaf.values.slice();
    leaf.shared = false;
    return leaf;
  }
}

function firstAtOrAfter(keys: readonly string[], key: string): number {
  let low = 0;
  let high = keys.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((keys[middle] as string) < key) low = middle + 1;
    else high = middle;
  }
  return low;
}
