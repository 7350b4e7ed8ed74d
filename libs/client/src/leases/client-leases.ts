import { hostname } from "node:os";
import type { Authorities } from "../authorities.ts";
import type { BatchStreams } from "../batch-stream.ts";
import { batchCalls } from "../batched-calls.ts";
import { Batcher, type BatchKind } from "../batcher.ts";
import type { OwnershipCalls } from "../services.ts";
import type { LeaseClock } from "./hold.ts";
import { createLeaseCalls, type LeaseCalls } from "./lease.ts";
import { Presences } from "./presences.ts";
import { holdByRenewing } from "./renewed-hold.ts";

export interface LeaseParts {
  readonly authorities: Authorities;
  readonly streams: BatchStreams;
  readonly unary: OwnershipCalls;
  readonly timeoutMs: number;
}

const clock: LeaseClock = {
  now: () => performance.now(),
  after(ms, run, background) {
    const timer = setTimeout(run, ms);
    if (background) timer.unref();
    return () => clearTimeout(timer);
  },
};

/** Joins the lease logic to a client's stream. Each kind of call has its own queue, so that no backlog costs a lease. */
export function createClientLeases(parts: LeaseParts): LeaseCalls & { close(): Promise<unknown> } {
  const { authorities, streams, unary, timeoutMs } = parts;
  const batchers: Batcher[] = [];
  const queued = (kind: BatchKind, { background = false, untraced = false } = {}): OwnershipCalls => {
    const batcher = new Batcher(kind, streams, authorities, background);
    batchers.push(batcher);
    return batchCalls(unary, { commands: batcher, queries: batcher, claimsWait: true, untraced }, timeoutMs);
  };
  const calls = {
    openPresence: unary.openPresence,
    renewPresence: queued("repeatable", { untraced: true }).renewPresence,
    claimLease: queued("repeatable").claimLease,
    dropClaim: queued("repeatable", { background: true }).dropClaim,
  };
  const holder = `${hostname()}:${process.pid}`;
  const presences = new Presences({ clock, calls }, holder, timeoutMs);
  streams.listen({ news: (news) => presences.heard(news), broke: () => presences.reconnect() });
  authorities.history.onLoss((error) => presences.endAll(error.message, error));
  const renewing = queued("commands");
  return {
    ...createLeaseCalls(
      async (terms) => (await presences.acquire(terms)) ?? holdByRenewing(renewing, authorities, terms),
      holder,
    ),
    close() {
      presences.close();
      return Promise.all(batchers.map((batcher) => batcher.close()));
    },
  };
}
