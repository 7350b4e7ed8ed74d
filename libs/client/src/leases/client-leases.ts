import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import type { Authorities } from "../authorities.ts";
import type { BatchStreams } from "../batch-stream.ts";
import { batchCalls } from "../batched-calls.ts";
import { Batcher, type BatchKind } from "../batcher.ts";
import { QuorateError } from "../errors.ts";
import type { GroupCalls } from "../groups/options.ts";
import { runGroup } from "../groups/run-group.ts";
import type { OwnershipCalls } from "../services.ts";
import type { Hold, LeaseClock, Terms } from "./hold.ts";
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

/** Joins the lease and group logic to a client's stream. Each kind of call has its own queue, so that no backlog costs a lease. */
export function createClientLeases(parts: LeaseParts): LeaseCalls & GroupCalls & { close(): Promise<unknown> } {
  const { authorities, streams, unary, timeoutMs } = parts;
  const batchers: Batcher[] = [];
  const queued = (kind: BatchKind, { background = false, untraced = false } = {}): OwnershipCalls => {
    const batcher = new Batcher(kind, streams, authorities, background);
    batchers.push(batcher);
    return batchCalls(unary, { commands: batcher, queries: batcher, claimsWait: true, untraced }, timeoutMs);
  };
  const renewing = queued("commands");
  const calls = {
    ...unary,
    releaseLease: renewing.releaseLease,
    saveCheckpoint: queued("commands", { untraced: true }).saveCheckpoint,
    releasePartition: queued("repeatable", { untraced: true }).releasePartition,
    renewPresence: queued("repeatable", { untraced: true }).renewPresence,
    claimLease: queued("repeatable").claimLease,
    dropClaim: queued("repeatable", { background: true }).dropClaim,
  };
  const holder = `${hostname()}:${process.pid}`;
  const presences = new Presences({ clock, calls }, holder, timeoutMs);
  streams.listen({ news: (news) => presences.heard(news), broke: () => presences.reconnect() });
  authorities.history.onLoss((error) => presences.endAll(error.message, error));

  async function take(terms: Terms): Promise<Hold> {
    const hold = await presences.acquire(terms);
    if (hold) return hold;
    // An older authority would grant a plain lease, and say nothing of what it left out.
    if (!terms.value?.length && (terms.limit ?? 1) === 1) return holdByRenewing(renewing, authorities, terms);
    const remedy = "upgrade every service, then run `quorate upgrade finish`";
    throw new QuorateError("UPGRADE_NEEDED", `a value or a limit needs cluster version 2: ${remedy}`);
  }

  return {
    ...createLeaseCalls(take, holder, queued("commands").setLeaseValue),
    group: (name, options) => ({
      run(handler) {
        // Two containers, or two workers in one process, can have the same host name and process ID.
        const member = options?.member ?? `${holder}:${randomBytes(3).toString("hex")}`;
        return runGroup({ clock, calls }, name, { ...options, member }, handler);
      },
    }),
    close() {
      presences.close();
      return Promise.all(batchers.map((batcher) => batcher.close()));
    },
  };
}
