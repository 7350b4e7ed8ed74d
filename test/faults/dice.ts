import { createHash } from "node:crypto";

/** Seeded choices. Real processes keep their own time, so a seed repeats the draws and not the whole run. */
export class Dice {
  #draws = 0;

  constructor(private readonly seed: string) {}

  between(least: number, most: number): number {
    const bytes = createHash("sha256")
      .update(`${this.seed}/${this.#draws++}`)
      .digest();
    return least + (bytes.readUInt32BE() % (most - least + 1));
  }

  pick<T>(items: readonly T[]): T | undefined {
    return items.length === 0 ? undefined : items[this.between(0, items.length - 1)];
  }

  /** Deals every item once before any comes again, so that a short run meets them all. */
  *deal<T>(items: readonly T[]): Generator<T, never> {
    for (;;) {
      const deck = [...items];
      while (deck.length > 0) yield* deck.splice(this.between(0, deck.length - 1), 1);
    }
  }
}
