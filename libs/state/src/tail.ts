/** The newest items of a series, up to a fixed number. */
export class Tail<Item> {
  readonly #capacity: number;
  #ring: (Item | undefined)[] = [];
  /** Beside the items, because looking into the oldest would miss the cache on every push. */
  #sizes: number[] = [];
  #oldest = 0;
  #length = 0;
  #bytes = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get length(): number {
    return this.#length;
  }

  /** The sum of the sizes that the items were pushed with. */
  get bytes(): number {
    return this.#bytes;
  }

  get newest(): Item | undefined {
    return this.at(this.length - 1);
  }

  /** Counts from the oldest item kept. */
  at(position: number): Item | undefined {
    if (position < 0 || position >= this.length) return undefined;
    return this.#ring[(this.#oldest + position) % this.#capacity];
  }

  push(item: Item, bytes = 0): void {
    if (this.#length === this.#capacity) this.#dropOldest();
    const slot = (this.#oldest + this.#length++) % this.#capacity;
    this.#ring[slot] = item;
    this.#sizes[slot] = bytes;
    this.#bytes += bytes;
  }

  /** Drops the oldest items until the rest fit. */
  trim(maxBytes: number): void {
    while (this.#bytes > maxBytes) this.#dropOldest();
  }

  slice(from = 0, count = this.length): Item[] {
    const items: Item[] = [];
    for (let position = from; position < Math.min(from + count, this.length); position++) {
      items.push(this.at(position) as Item);
    }
    return items;
  }

  copy(): Tail<Item> {
    const copy = new Tail<Item>(this.#capacity);
    copy.#ring = this.#ring.slice();
    copy.#sizes = this.#sizes.slice();
    copy.#oldest = this.#oldest;
    copy.#length = this.#length;
    copy.#bytes = this.#bytes;
    return copy;
  }

  #dropOldest(): void {
    this.#bytes -= this.#sizes[this.#oldest] as number;
    this.#ring[this.#oldest] = undefined;
    this.#oldest = (this.#oldest + 1) % this.#capacity;
    this.#length--;
  }
}
