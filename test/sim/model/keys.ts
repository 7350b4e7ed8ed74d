import type { Command } from "@quorate/api/v1/ownership";
import type { Plan, Sequence } from "./sequence.ts";

type KeyCommand = Extract<Command["kind"], { case: "assign" | "transfer" | "advance" | "forget" }>;

interface Homed {
  readonly owner: string;
  readonly epoch: bigint;
}

const describe = ({ owner, epoch }: Homed) => `${owner}@${epoch}`;

export class KeyModel {
  /** The members that a key may be given to. */
  homes: readonly string[] = [];
  readonly all = new Map<string, Homed>();
  /** The highest epoch that each key has had, forgotten or not. */
  readonly highest = new Map<string, bigint>();
  readonly #sequence: Sequence;

  constructor(sequence: Sequence) {
    this.#sequence = sequence;
  }

  plan(kind: KeyCommand): Plan {
    const { key } = kind.value;
    const current = this.all.get(key);
    if (kind.case === "assign") return current ? () => describe(current) : this.#move(key, kind.value.home);
    if (!current) return "UNKNOWN_KEY";
    if ((kind.value.expectedEpoch ?? current.epoch) !== current.epoch) return "STALE_EPOCH";
    if (kind.case === "transfer") return this.#move(key, kind.value.home);
    if (kind.case === "advance") return () => this.#set(key, current.owner);
    return () => {
      this.all.delete(key);
      this.#sequence.note(`key ${key}`, "none");
      return describe(current);
    };
  }

  bequeath(from: string, heir: string): void {
    for (const key of [...this.all.keys()].sort()) if (this.all.get(key)?.owner === from) this.#set(key, heir);
  }

  renewAll(): void {
    for (const [key, { owner }] of [...this.all].sort(([a], [b]) => (a < b ? -1 : 1))) this.#set(key, owner);
  }

  #move(key: string, home: string): Plan {
    return this.homes.includes(home) ? () => this.#set(key, home) : "UNKNOWN_MEMBER";
  }

  #set(key: string, owner: string): string {
    const homed = { owner, epoch: this.#sequence.nextEpoch() };
    this.all.set(key, homed);
    this.highest.set(key, homed.epoch);
    this.#sequence.note(`key ${key}`, describe(homed));
    return describe(homed);
  }
}
