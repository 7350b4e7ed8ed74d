/** An operation that has been judged: its refusal, or what carries it out and gives its result. */
export type Plan = string | (() => string);

export const carryOut = (plan: Plan) => (typeof plan === "string" ? plan : plan());

/** The counters that the parts of the model share, and what each thing has been over time. */
export class Sequence {
  index = 0;
  clockMs = 0;
  version = 1;
  epoch = 0n;
  maxLeaseMs = 0;
  /** The events on leases and records that the present entry must have made. */
  events: string[] = [];
  readonly reached: (path: string) => void;
  #serial = 0n;
  readonly #history = new Map<string, { index: number; value: string }[]>();

  constructor(reached: (path: string) => void) {
    this.reached = reached;
  }

  begin(index: number, clockMs: number): void {
    this.index = index;
    this.clockMs = Math.max(this.clockMs, clockMs);
    this.events = [];
  }

  nextEpoch(): bigint {
    return ++this.epoch;
  }

  nextSerial(): bigint {
    const index = BigInt(this.index);
    if (this.version === 1) return index;
    this.#serial = index > this.#serial ? index : this.#serial + 1n;
    return this.#serial;
  }

  recover(generation: bigint): void {
    this.epoch = generation;
    if (this.version > 1) this.#serial = generation;
  }

  /** Only the last value in an entry is kept, as no read may see the inside of one. */
  note(subject: string, value: string): void {
    const history = this.#history.get(subject) ?? [];
    if (history.at(-1)?.index === this.index) history.pop();
    if (history.at(-1)?.value !== value) history.push({ index: this.index, value });
    this.#history.set(subject, history);
  }

  /** Whether the subjects all had these values at one moment, from an index on. */
  hadAtOnce(seen: readonly (readonly [subject: string, value: string])[], fromIndex: number): boolean {
    const histories = seen.map(([subject]) => this.#history.get(subject) ?? []);
    const later = histories.flatMap((history) => history.filter(({ index }) => index > fromIndex));
    const valueAt = (at: number, moment: number) => histories[at].findLast(({ index }) => index <= moment)?.value;
    return [fromIndex, ...later.map(({ index }) => index)].some((moment) =>
      seen.every(([, value], at) => (valueAt(at, moment) ?? "none") === value),
    );
  }
}
