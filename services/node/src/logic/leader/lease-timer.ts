import { create } from "@bufbuild/protobuf";
import { ExpirySchema } from "@quorate/api/storage/v1/log";
import { everythingTimed, limits, type Timed, timingOf } from "@quorate/state";
import type { Replica } from "../replica.ts";
import type { Proposer } from "./proposer.ts";

const slotMs = 50;
/** Taking over a million leases in one turn would outlast an election timeout. */
const inheritedPerTurn = 5000;
/** What a change of leader can add to a lease, besides the election itself. */
const tickMs = 500;

/**
 * Times leases, presences and handovers on the leader's monotonic clock. While there are any, it keeps the cluster's clock
 * moving in the log, so that the next leader gives each only what is left of the time from its last renewal.
 */
export class LeaseTimer {
  readonly #replica: Replica;
  readonly #proposer: Proposer;
  /** The term that is being timed, or 0. */
  #term = 0;
  /** By the slot of time after which they have run out: what is timed, and the stamp that it is timed from. */
  readonly #slots = new Map<number, Map<Timed, bigint>>();
  readonly #slotOf = new Map<Timed, number>();
  #nextSlot = 0;
  /** What earlier leaders granted, and is not being timed yet. */
  #inherited: Iterator<Timed> | undefined;

  constructor(replica: Replica, proposer: Proposer) {
    this.#replica = replica;
    this.#proposer = proposer;
  }

  touched(subjects: readonly Timed[]): void {
    if (this.#term !== 0) for (const subject of subjects) this.#restart(subject, false);
  }

  turned(): void {
    const replica = this.#replica;
    const term = replica.current ? replica.term : 0;
    if (term !== this.#term) this.#begin(term);
    this.#inherit();
    if (term === 0 || !replica.raft.mayPropose) return;
    this.#expire();
    const counting = replica.clusterVersion > 1 && (this.#slots.size > 0 || replica.state.leasePauseMs > 0);
    if (counting && this.#proposer.idleMs >= tickMs) this.#proposer.append({ case: undefined });
  }

  #begin(term: number): void {
    this.#term = term;
    this.#slots.clear();
    this.#slotOf.clear();
    this.#nextSlot = Math.floor(this.#replica.now() / slotMs);
    this.#inherited = term === 0 ? undefined : everythingTimed(this.#replica.state);
  }

  #inherit(): void {
    for (let count = 0; this.#inherited; count++) {
      if (count === inheritedPerTurn) return void this.#replica.wake();
      const { done, value } = this.#inherited.next();
      if (done) this.#inherited = undefined;
      else if (!this.#slotOf.has(value)) this.#restart(value, true);
    }
  }

  #expire(): void {
    const { state } = this.#replica;
    const due: [Timed, bigint][] = [];
    for (; this.#nextSlot * slotMs <= this.#replica.now(); this.#nextSlot++) {
      for (const each of this.#slots.get(this.#nextSlot) ?? []) due.push(each);
      this.#slots.delete(this.#nextSlot);
    }
    for (let from = 0; from < due.length; from += limits.batchCommands) {
      const some = due.slice(from, from + limits.batchCommands);
      const leases = some.flatMap(([name, stamp]) => (typeof name === "string" ? [{ name, stamp }] : []));
      const ids = some.flatMap(([id, stamp]) => (typeof id === "bigint" ? [{ id, stamp }] : []));
      const presences = ids.filter(({ id }) => !state.workers.has(id));
      const workers = ids.filter(({ id }) => state.workers.has(id)).map(({ id }) => id);
      this.#proposer.append({ case: "expiry", value: create(ExpirySchema, { leases, presences, workers }) });
    }
  }

  #restart(subject: Timed, inherited: boolean): void {
    const old = this.#slotOf.get(subject) ?? -1;
    if (this.#slots.get(old)?.delete(subject) && this.#slots.get(old)?.size === 0) this.#slots.delete(old);
    this.#slotOf.delete(subject);
    const timing = timingOf(this.#replica.state, subject);
    if (!timing) return;
    const { fullMs, endsMs, byClock } = timing;
    const leftMs = inherited || byClock ? this.#proposer.timeUntil(endsMs, fullMs) : fullMs;
    const slot = Math.max(this.#nextSlot, Math.ceil((this.#replica.now() + leftMs) / slotMs));
    this.#slotOf.set(subject, slot);
    this.#slots.set(slot, (this.#slots.get(slot) ?? new Map<Timed, bigint>()).set(subject, timing.stamp));
  }
}
