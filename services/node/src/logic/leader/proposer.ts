import type { Payload } from "@quorate/api/storage/v1/log";
import type { Entry } from "@quorate/raft";
import { type Applied, admitBatch, encodePayload, isRefusal, refuse } from "@quorate/state";
import { type Reply, refused, retry, unknown, withResults } from "../answers.ts";
import type { Replica } from "../replica.ts";

const maxPending = { entries: 8192, bytes: 32 << 20 };

interface Waiter {
  readonly term: number;
  readonly settle: (reply: Reply) => void;
}

/** Appends ownership batches, and answers each when it applies or when nobody can say whether it will. */
export class Proposer {
  readonly #replica: Replica;
  readonly #waiters = new Map<number, Waiter>();
  #paused = false;
  #pendingBytes = 0;
  #clock = { term: 0, offsetMs: 0 };
  #encodedAt = 0;

  constructor(replica: Replica) {
    this.#replica = replica;
  }

  /** Holds batches back, while the leader looks at the state that they would change. */
  pause(): void {
    this.#paused = true;
  }

  resume(): void {
    this.#paused = false;
  }

  /** How long ago this leader last put the cluster's clock in an entry. */
  get idleMs(): number {
    return this.#replica.now() - this.#encodedAt;
  }

  /** How much of a time is left that ends then on the cluster's clock. One of version 1 has no end, and starts again. */
  timeUntil(endsMs: bigint, fullMs: number): number {
    return endsMs === 0n ? fullMs : Math.min(fullMs, Number(endsMs) - this.clusterClock());
  }

  /** Appends an entry that nobody waits for. */
  append(kind: Payload["kind"]): void {
    this.#replica.raft.propose(this.encode(kind));
    this.#replica.wake();
  }

  encode(kind: Payload["kind"], traceparent = ""): Uint8Array {
    this.#encodedAt = this.#replica.now();
    const clockMs = BigInt(Math.floor(this.clusterClock()));
    return encodePayload({ $typeName: "quorate.storage.v1.Payload", clockMs, traceparent, kind });
  }

  async write(encoded: Uint8Array, traceparent: string, deadline: number): Promise<Reply> {
    const replica = this.#replica;
    const open = (): boolean => replica.raft.mayPropose && !this.#paused;
    while (replica.leads() && !open() && replica.now() < deadline) {
      await replica.until(() => !replica.leads() || open(), deadline);
    }
    if (!replica.leads() || !open()) return retry;
    const { raft, ports } = replica;
    if (raft.log.lastIndex - replica.applied >= maxPending.entries || this.#pendingBytes >= maxPending.bytes) {
      return refused(refuse("OVERLOADED", "the leader has too many commands pending: retry later"));
    }
    const batch = admitBatch(encoded, replica.logVersion);
    if (isRefusal(batch)) return refused(batch);
    const span = ports.tracer.child("raft.propose", traceparent);
    const { index, term } = raft.propose(this.encode({ case: "batch", value: batch }, span.traceparent));
    const startedAt = replica.now();
    span.set({ "quorate.member": replica.identity.name, "raft.term": term, "raft.index": index });
    this.#waiters.get(index)?.settle(unknown);
    this.#pendingBytes += batch.length;
    replica.wake();
    return new Promise((resolve) => {
      const settle = (reply: Reply): void => {
        this.#waiters.delete(index);
        this.#pendingBytes -= batch.length;
        cancel();
        if (reply !== unknown) ports.measure("commit", replica.now() - startedAt);
        span.end(reply === unknown ? "OUTCOME_UNKNOWN" : undefined);
        resolve(reply);
      };
      const cancel = ports.clock.after(deadline - startedAt, () => settle(unknown));
      this.#waiters.set(index, { term, settle });
    });
  }

  applied({ index, term }: Entry, { answer }: Applied): void {
    const waiter = this.#waiters.get(index);
    if (!waiter) return;
    if (waiter.term !== term) waiter.settle(unknown);
    else if (Array.isArray(answer)) waiter.settle(withResults(answer));
    else waiter.settle(isRefusal(answer) ? refused(answer) : unknown);
  }

  /** The next leader may commit what this one appended, even what this one has since truncated. */
  turned(): void {
    const replica = this.#replica;
    if (replica.leads(this.#clock.term)) return;
    if (replica.leads()) this.clusterClock();
    for (const [index, waiter] of this.#waiters) {
      const willApply = replica.serving && index <= replica.raft.commitIndex;
      if (!willApply && !replica.leads(waiter.term)) waiter.settle(unknown);
    }
  }

  /** Goes on from where the state's clock stands, at the pace of this leader's monotonic clock. */
  clusterClock(): number {
    const { term, state } = this.#replica;
    const now = this.#replica.now();
    if (this.#clock.term !== term || now + this.#clock.offsetMs < state.clockMs) {
      this.#clock = { term, offsetMs: state.clockMs - now };
    }
    return now + this.#clock.offsetMs;
  }
}
