import { must } from "./violation.ts";

const neverEarly = {
  lease: "a lease never ends while its holder may believe in it",
  partition: "a partition never passes on while its owner may believe in it",
};

export interface Belief {
  readonly name: string;
  readonly epoch: bigint;
  readonly holder: string;
  /** How many may hold the name at once. */
  readonly limit: number;
  /** Asked in simulated real time. */
  lasts(): boolean;
}

/** Who believes that it holds a lease, or a partition. Beliefs outlive a recovery, as holders do. */
export class Beliefs {
  /** When an operator ended a lease behind its holder's back, by its epoch. Nothing is promised to that holder. */
  readonly ousted = new Map<bigint, number>();
  readonly #byName = new Map<string, Belief[]>();
  readonly #invariant: string;
  readonly #mayHold: (name: string, epoch: bigint) => boolean;

  constructor(kind: keyof typeof neverEarly, mayHold: (name: string, epoch: bigint) => boolean) {
    this.#invariant = neverEarly[kind];
    this.#mayHold = mayHold;
  }

  /** It takes the place of an earlier belief in that epoch. */
  add(belief: Belief): void {
    const { name, epoch } = belief;
    this.#byName.set(name, [...this.#lasting(name).filter((other) => other.epoch !== epoch), belief]);
    if (belief.lasts() && !this.ousted.has(epoch)) this.check(name, epoch, belief.limit);
  }

  /** For when an epoch begins or ends in the log, and when somebody starts to believe in it. */
  check(name: string, epoch: bigint, limit = 1): void {
    const lasting = this.#lasting(name);
    const about = () =>
      `${name} at epoch ${epoch}, believed in by ${lasting.map((each) => `${each.holder}@${each.epoch}`)}`;
    const others = lasting.filter((belief) => belief.epoch !== epoch);
    must(others.length === lasting.length || this.#mayHold(name, epoch), this.#invariant, about);
    must(others.length < Math.min(limit, ...others.map((other) => other.limit)), this.#invariant, about);
  }

  #lasting(name: string): Belief[] {
    return this.#byName.get(name)?.filter(({ epoch, lasts }) => !this.ousted.has(epoch) && lasts()) ?? [];
  }
}
