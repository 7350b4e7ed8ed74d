/** The newest items of a series, up to a fixed number. */
export class Tail<Item> {
  readonly #capacity: number;
  readonly #ring: Item[] = [];
  #oldest = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get length(): number {
    return this.#ring.length;
  }

  get newest(): Item | undefined {
    return this.at(this.length - 1);
  }

  /** Counts from the oldest item kept. */
  at(position: number): Item | undefined {
    if (position < 0 || position >= this.length) return undefined;
    return this.#ring[(this.#oldest + position) % this.length];
  }

  push(item: Item): void {
    if (this.length < this.#capacity) this.#ring.push(item);
    else {
      this.#ring[this.#oldest] = item;
      this.#oldest = (this.#oldest + 1) % this.#capacity;
    }
  }

  slice(from = 0, count = this.length): Item[] {
    const items: Item[] = [];
    for (let position = from; position < Math.min(from + count, this.length); position++) {
      items.push(this.at(position) as Item);
    }
    return items;
  }
}
