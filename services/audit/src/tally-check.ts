import type { Row } from "./row.ts";
import type { Store } from "./store.ts";
import { emptyChecksum, type Source, toggle } from "./tally.ts";

const keyOf = ({ result, actor }: Pick<Source, "result" | "actor">): string => JSON.stringify([result, actor]);

/** Compares the rows outside the chain with their tally, both as they were when it was made. */
export class TallyCheck {
  readonly close: () => void;
  readonly #sources: Source[];
  readonly #expected: string | undefined;
  readonly #lastId: bigint;
  readonly #seen = new Set<bigint>();
  readonly #counts = new Map<string, bigint>();
  #checksum = emptyChecksum;

  constructor(store: Store) {
    this.#sources = store.tally.sources();
    this.#expected = store.tally.total()?.checksum;
    this.#lastId = store.lastId();
    // A row may be pruned before the walk gets to it.
    this.close = store.tally.watchPruning((row) => this.see(row));
  }

  see(row: Row): void {
    if (row.id > this.#lastId || this.#seen.has(row.id)) return;
    this.#seen.add(row.id);
    const key = keyOf(row);
    this.#counts.set(key, (this.#counts.get(key) ?? 0n) + 1n);
    this.#checksum = toggle(this.#checksum, row);
  }

  /** Call it once every row has been seen. */
  problem(): string | undefined {
    for (const source of this.#sources) {
      const { result, actor, count } = source;
      const missing = count - (this.#counts.get(keyOf(source)) ?? 0n);
      if (missing > 0n)
        return `${missing} of the ${count} ${result} records of ${actor} ${missing > 1n ? "are" : "is"} missing`;
    }
    if (this.#checksum === this.#expected) return undefined;
    return "a denial, a refusal or another record outside the chain was deleted, changed or added";
  }
}
