import { noConfiguration } from "./configuration.ts";
import { invariant } from "./invariant.ts";
import type { Base, Configuration, Entry, Position } from "./types.ts";

/** Roughly what an entry costs in memory. Empty entries are not free. */
export function sizeOf(entry: Entry): number {
  return entry.data.length + 200;
}

export type ReadonlyLog = Omit<Log, "append" | "truncateFrom" | "compactThrough" | "restore">;

/** The entries since some snapshot, and the configurations among them. */
export class Log {
  #start: Position = { index: 0, term: 0 };
  #entries: Entry[] = [];
  /** Oldest first. The first may lie at or before the start. */
  #configurations: Entry[] = [];

  constructor(base: Base) {
    this.restore(base);
  }

  /** The position just before the first entry. */
  get start(): Position {
    return this.#start;
  }

  get lastIndex(): number {
    return this.#start.index + this.#entries.length;
  }

  get lastTerm(): number {
    return (this.#entries.at(-1) ?? this.#start).term;
  }

  /** The entry of the effective configuration: the newest, committed or not. */
  get configurationEntry(): Entry | undefined {
    return this.#configurations.at(-1);
  }

  get configurationIndex(): number {
    return this.configurationEntry?.index ?? 0;
  }

  get configuration(): Configuration {
    return this.configurationEntry?.configuration ?? noConfiguration;
  }

  get previousConfiguration(): Configuration {
    return this.#configurations.at(-2)?.configuration ?? noConfiguration;
  }

  entryAt(index: number): Entry | undefined {
    return index > this.#start.index ? this.#entries[index - this.#start.index - 1] : undefined;
  }

  termAt(index: number): number | undefined {
    return index === this.#start.index ? this.#start.term : this.entryAt(index)?.term;
  }

  /** What a snapshot that ends at this index records. */
  baseAt(index: number): Base {
    const term = this.termAt(index);
    invariant(term !== undefined, "a snapshot ends inside the log");
    return { index, term, configuration: this.#configurations.findLast((entry) => entry.index <= index) };
  }

  /** The entries in a range, stopping after the first that reaches the size. */
  slice(from: number, through: number, maxBytes = Number.POSITIVE_INFINITY): Entry[] {
    const entries: Entry[] = [];
    for (let index = from, bytes = 0; index <= through && bytes < maxBytes; index++) {
      const entry = this.entryAt(index);
      invariant(entry, "a slice lies inside the log");
      entries.push(entry);
      bytes += sizeOf(entry);
    }
    return entries;
  }

  /** The last index, up to the given one, whose term is no higher. It is before the start if none is. */
  lastPossibleMatch({ index, term }: Position): number {
    let low = Math.min(index, this.#start.index - 1);
    let high = Math.min(index, this.lastIndex);
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.termAt(middle) ?? 0) <= term) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  append(entry: Entry): void {
    invariant(entry.index === this.lastIndex + 1 && entry.term >= this.lastTerm, "the log has no gap or step back");
    this.#entries.push(entry);
    if (entry.configuration) this.#configurations.push(entry);
  }

  truncateFrom(index: number): void {
    this.#entries.length = index - this.#start.index - 1;
    this.#configurations = this.#configurations.filter((entry) => entry.index < index);
  }

  compactThrough(index: number): void {
    if (index <= this.#start.index) return;
    const { term, configuration } = this.baseAt(index);
    this.#entries = this.#entries.slice(index - this.#start.index);
    this.#configurations = this.#configurations.filter((entry) => entry.index > index || entry === configuration);
    this.#start = { index, term };
  }

  restore({ index, term, configuration }: Base): void {
    this.#start = { index, term };
    this.#entries = [];
    this.#configurations = configuration ? [configuration] : [];
  }
}
