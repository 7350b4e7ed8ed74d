import { create } from "@bufbuild/protobuf";
import { durationMs } from "@bufbuild/protobuf/wkt";
import { ExpirySchema } from "@quorate/api/storage/v1/log";
import { limits } from "@quorate/state";
import type { Replica } from "../replica.ts";
import type { Proposer } from "./proposer.ts";

const slotMs = 50;
/** Taking over a million leases in one turn would outlast an election timeout. */
const inheritedPerTurn = 5000;

/** Times the leases on the leader's monotonic clock. A new leader gives each its full time again. */
export class LeaseTimer {
  readonly #replica: Replica;
  readonly #proposer: Proposer;
  /** The term that is being timed, or 0. */
  #term = 0;
  /** By the slot of time after which they have run out: the leases, and the stamps that were timed. */
  readonly #slots = new Map<number, Map<string, bigint>>();
  readonly #slotOf = new Map<string, number>();
  #nextSlot = 0;
  /** The first of the inherited leases that is not being timed yet. */
  #inheritFrom: string | undefined;

  constructor(replica: Replica, proposer: Proposer) {
    this.#replica = replica;
    this.#proposer = proposer;
  }

  touched(names: readonly string[]): void {
    if (this.#term !== 0) for (const name of names) this.#restart(name);
  }

  turned(): void {
    const replica = this.#replica;
    const term = replica.current ? replica.term : 0;
    if (term !== this.#term) this.#begin(term);
    this.#inherit();
    if (term === 0 || !replica.raft.mayPropose) return;
    const due: { name: string; stamp: bigint }[] = [];
    for (; this.#nextSlot * slotMs <= replica.now(); this.#nextSlot++) {
      for (const [name, stamp] of this.#slots.get(this.#nextSlot) ?? []) due.push({ name, stamp });
      this.#slots.delete(this.#nextSlot);
    }
    for (let from = 0; from < due.length; from += limits.batchCommands) {
      const value = create(ExpirySchema, { leases: due.slice(from, from + limits.batchCommands) });
      replica.raft.propose(this.#proposer.encode({ case: "expiry", value }));
      replica.wake();
    }
  }

  #begin(term: number): void {
    this.#term = term;
    this.#slots.clear();
    this.#slotOf.clear();
    this.#nextSlot = Math.floor(this.#replica.now() / slotMs);
    this.#inheritFrom = term === 0 ? undefined : "";
  }

  #inherit(): void {
    if (this.#inheritFrom === undefined) return;
    const inherited = this.#replica.state.grants.from(this.#inheritFrom);
    this.#inheritFrom = undefined;
    let count = 0;
    for (const [name] of inherited) {
      if (++count > inheritedPerTurn) {
        this.#inheritFrom = name;
        this.#replica.wake();
        return;
      }
      if (!this.#slotOf.has(name)) this.#restart(name);
    }
  }

  #restart(name: string): void {
    const old = this.#slotOf.get(name) ?? -1;
    if (this.#slots.get(old)?.delete(name) && this.#slots.get(old)?.size === 0) this.#slots.delete(old);
    this.#slotOf.delete(name);
    const grant = this.#replica.state.grants.get(name);
    if (!grant?.lease?.ttl) return;
    const slot = Math.ceil((this.#replica.now() + durationMs(grant.lease.ttl)) / slotMs);
    this.#slotOf.set(name, slot);
    this.#slots.set(slot, (this.#slots.get(slot) ?? new Map<string, bigint>()).set(name, grant.stamp));
  }
}
