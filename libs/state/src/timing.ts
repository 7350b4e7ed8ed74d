import { type Duration, durationMs } from "@bufbuild/protobuf/wkt";
import type { Grant } from "@quorate/api/storage/v1/snapshot";
import type { Timed } from "./context.ts";
import { grantsOf, isTimed } from "./grants.ts";
import { ttlOf } from "./groups/handover.ts";
import { endsByClock } from "./leases.ts";
import type { LiveWorker, State } from "./state.ts";

/** When a leader is to put something in an expiry. */
export interface Timing {
  readonly stamp: bigint;
  /** The most time that can be left. */
  readonly fullMs: number;
  readonly endsMs: bigint;
  /** Its time did not start with the entry that touched it, so only the cluster's clock says what is left. */
  readonly byClock: boolean;
}

export function timingOf(state: State, subject: Timed): Timing | undefined {
  if (typeof subject === "string") return leaseTiming(state, subject);
  const worker = state.workers.get(subject);
  if (worker) return workerTiming(state, worker);
  const row = state.presences.get(subject)?.row;
  return row && { stamp: row.stamp, fullMs: msOf(row.ttl), endsMs: row.endsMs, byClock: false };
}

/** All that may have a time now. The call is quick. */
export function everythingTimed({ presences, workers, grants }: State): Iterator<Timed> {
  const [ids, runs] = [[...presences.keys(), ...workers.keys()], grants.freeze()];
  return (function* subjects(): Generator<Timed> {
    yield* ids;
    for (const run of runs) for (const [oldest] of run) yield oldest?.lease?.name ?? "";
  })();
}

function leaseTiming(state: State, name: string): Timing | undefined {
  let first: Grant | undefined;
  for (const grant of grantsOf(state, name)) {
    if (isTimed(grant) && (!first || grant.endsMs < first.endsMs)) first = grant;
  }
  return (
    first && { stamp: first.stamp, fullMs: msOf(first.lease?.ttl), endsMs: first.endsMs, byClock: endsByClock(first) }
  );
}

function workerTiming(state: State, worker: LiveWorker): Timing | undefined {
  const { row, group, givingUp } = worker;
  if (givingUp.size === 0) return undefined;
  let dueMs = Number.POSITIVE_INFINITY;
  for (const number of givingUp) dueMs = Math.min(dueMs, Number(group.partitions[number]?.dueMs));
  const ttlMs = ttlOf(state, worker);
  return { stamp: 0n, fullMs: Number(row.handoverMs) + ttlMs, endsMs: BigInt(dueMs + ttlMs), byClock: true };
}

function msOf(ttl: Duration | undefined): number {
  return ttl ? durationMs(ttl) : 0;
}
