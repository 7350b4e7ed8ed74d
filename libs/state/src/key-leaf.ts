import type { Ownership } from "@quorate/api/v1/ownership";
import type { Leaf } from "./leaf.ts";

/** How much room for epochs is added at a time. Twice as much may lie unused. */
const spareSlots = 64;

/**
 * Holds keys in columns, and makes an `Ownership` when asked for one. That halves what a short key costs, and
 * a million keys can change their home and epoch without leaving a million objects to the collector.
 */
export class KeyLeaf implements Leaf<Ownership> {
  readonly keys: string[];
  readonly #homes: string[];
  #epochs: BigUint64Array;
  shared = false;

  constructor(keys: string[] = [], homes: string[] = [], epochs: BigUint64Array = new BigUint64Array(0)) {
    this.keys = keys;
    this.#homes = homes;
    this.#epochs = epochs;
  }

  at(slot: number): Ownership {
    return {
      $typeName: "quorate.v1.Ownership",
      key: this.keys[slot] as string,
      home: this.#homes[slot] as string,
      epoch: this.#epochs[slot] as bigint,
    };
  }

  values(): readonly Ownership[] {
    return this.keys.map((_, slot) => this.at(slot));
  }

  /** The first slot from this one on whose key is at that home, or -1. */
  find(home: string, from: number): number {
    return this.#homes.indexOf(home, from);
  }

  replace(slot: number, { home, epoch }: Pick<Ownership, "home" | "epoch">): void {
    this.#homes[slot] = home;
    this.#epochs[slot] = epoch;
  }

  insert(slot: number, key: string, { home, epoch }: Ownership): void {
    const { length } = this.keys;
    if (length === this.#epochs.length) this.#refit();
    this.#epochs.copyWithin(slot + 1, slot, length);
    this.#epochs[slot] = epoch;
    this.keys.splice(slot, 0, key);
    this.#homes.splice(slot, 0, home);
  }

  remove(slot: number): void {
    this.#epochs.copyWithin(slot, slot + 1, this.keys.length);
    this.keys.splice(slot, 1);
    this.#homes.splice(slot, 1);
    if (this.#epochs.length > this.keys.length + 2 * spareSlots) this.#refit();
  }

  slice(from = 0, to = this.keys.length): KeyLeaf {
    return new KeyLeaf(this.keys.slice(from, to), this.#homes.slice(from, to), this.#epochs.slice(from, to));
  }

  #refit(): void {
    const epochs = new BigUint64Array(this.keys.length + spareSlots);
    epochs.set(this.#epochs.subarray(0, this.keys.length));
    this.#epochs = epochs;
  }
}
