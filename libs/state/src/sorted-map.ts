import { type Leaf, PlainLeaf } from "./leaf.ts";

const maxLeafSize = 512;
/** A smaller leaf joins the one before it if it can, or the few keys that outlive their neighbours would each keep one. */
const minLeafSize = 32;

interface Place {
  readonly key: string;
  readonly at: number;
  readonly slot: number;
}

/**
 * A map in key order, as a list of short sorted arrays. Listing by prefix needs the order, and a
 * snapshot needs a view that stays still while entries keep applying, without copying every row.
 */
export class SortedMap<Value, Kind extends Leaf<Value> = Leaf<Value>> {
  readonly #newLeaf: () => Kind;
  /** None is empty. */
  #leaves: Kind[] = [];
  /**
   * For each leaf but the first, a key that parts it from the one before. Searching these, and not the
   * leaves, follows a quarter of the pointers, and in a large map nearly every pointer is a cache miss.
   */
  #bounds: string[] = [];
  #size = 0;
  /** Where the last key looked for is, or belongs. A command reads a key and then writes it. */
  #found: Place | undefined;

  constructor(newLeaf: () => Leaf<Value> = () => new PlainLeaf()) {
    this.#newLeaf = newLeaf as () => Kind;
  }

  get size(): number {
    return this.#size;
  }

  get(key: string): Value | undefined {
    const { at, slot } = this.#find(key);
    const leaf = this.#leaves[at];
    return leaf?.keys[slot] === key ? leaf.at(slot) : undefined;
  }

  set(key: string, value: Value): void {
    if (this.#leaves.length === 0) this.#leaves.push(this.#newLeaf());
    const { at, slot } = this.#find(key);
    const leaf = this.#writable(at);
    if (leaf.keys[slot] === key) {
      leaf.replace(slot, value);
      return;
    }
    leaf.insert(slot, key, value);
    this.#size++;
    this.#found = undefined;
    if (leaf.keys.length <= maxLeafSize) return;
    const half = maxLeafSize / 2;
    this.#bounds.splice(at, 0, leaf.keys[half] as string);
    this.#leaves.splice(at, 1, leaf.slice(0, half) as Kind, leaf.slice(half) as Kind);
  }

  delete(key: string): void {
    const { at, slot } = this.#find(key);
    if (this.#leaves[at]?.keys[slot] !== key) return;
    const leaf = this.#writable(at);
    leaf.remove(slot);
    this.#size--;
    this.#found = undefined;
    const { length } = leaf.keys;
    const roomBefore = maxLeafSize - (this.#leaves[at - 1]?.keys.length ?? maxLeafSize);
    if (length >= minLeafSize || length > roomBefore) return;
    for (const [from, moved] of leaf.keys.entries()) {
      const before = this.#writable(at - 1);
      before.insert(before.keys.length, moved, leaf.at(from));
    }
    this.#leaves.splice(at, 1);
    this.#bounds.splice(Math.max(0, at - 1), 1);
  }

  /** Replaces each value, in key order. */
  update(next: (value: Value) => Value): void {
    for (const leaf of this.writableLeaves()) {
      for (let slot = 0; slot < leaf.keys.length; slot++) leaf.replace(slot, next(leaf.at(slot)));
    }
  }

  /** Each leaf in order, for replacing its values. The map must not change otherwise meanwhile. */
  *writableLeaves(): Generator<Kind> {
    for (let at = 0; at < this.#leaves.length; at++) yield this.#writable(at);
  }

  /** The entries from a key on. The map must not change meanwhile. */
  *from(key: string): Generator<[string, Value]> {
    for (let at = this.#leafFor(key); at < this.#leaves.length; at++) {
      const leaf = this.#leaves[at] as Kind;
      for (let slot = firstAtOrAfter(leaf.keys, key); slot < leaf.keys.length; slot++) {
        yield [leaf.keys[slot] as string, leaf.at(slot)];
      }
    }
  }

  /** All the values as they are now, in runs. The call is quick, and later changes do not show in them. */
  freeze(): Iterable<readonly Value[]> {
    const leaves = this.#share();
    return (function* runs(): Generator<readonly Value[]> {
      for (const leaf of leaves) yield leaf.values();
    })();
  }

  /** As quick as `freeze`. A change to either map does not show in the other. */
  copy(): SortedMap<Value, Kind> {
    const copy = new SortedMap<Value, Kind>(this.#newLeaf);
    copy.#leaves = this.#share();
    copy.#bounds = this.#bounds.slice();
    copy.#size = this.#size;
    return copy;
  }

  #share(): Kind[] {
    for (const leaf of this.#leaves) leaf.shared = true;
    return this.#leaves.slice();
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

  #writable(at: number): Kind {
    const leaf = this.#leaves[at] as Kind;
    if (leaf.shared) this.#leaves[at] = leaf.slice() as Kind;
    return this.#leaves[at] as Kind;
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
