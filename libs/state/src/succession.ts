import { durationMs } from "@bufbuild/protobuf/wkt";
import { endOf } from "./context.ts";
import { dropWorkers } from "./groups/workers.ts";
import { limits } from "./limits.ts";
import { maxLeaseMs } from "./roster.ts";
import { SortedMap } from "./sorted-map.ts";
import type { State } from "./state.ts";
import { Tail } from "./tail.ts";
import { clusterVersionOf } from "./versions.ts";

/** More epochs than a generation is taken to issue after the last one that is known: a year at 30,000 a second. */
const unseenEpochs = 10n ** 12n;

/** What to give as `--min-epoch` to get past everything that a generation has issued. */
export function epochPast(generation: bigint): bigint {
  return generation + unseenEpochs;
}

/** The clock in microseconds, which outruns any epoch that a lost node issued. */
export function clockGeneration(wallMs: number): bigint {
  return BigInt(Math.max(0, Math.floor(wallMs))) * 1000n;
}

/**
 * If the clock is behind an epoch that is known, some clock is or was wrong, and only its movement is used: two
 * restores of one backup must still differ.
 */
export function generationAfter(known: bigint, wallMs: number): bigint {
  const clock = clockGeneration(wallMs);
  return clock > known ? clock : epochPast(known) + (clock % unseenEpochs);
}

/** Takes over from a generation that may have issued epochs, revisions, presences and leases which this state lacks. */
export function succeed(state: State, generation: bigint, longestLeaseMs = 0): void {
  state.generation = generation;
  state.epoch = generation;
  state.revision = generation;
  if (clusterVersionOf(state.roster) > 1) state.serial = generation;
  state.events = new Tail(limits.events);
  state.leasePauseMs = Math.max(state.leasePauseMs, longestLeaseMs);
  dropLeases(state);
}

/** The pause outlasts any old lease, including one granted before the policy's limit was lowered. */
function dropLeases(state: State): void {
  state.leasePauseMs = Math.max(state.leasePauseMs, maxLeaseMs(state.roster));
  for (const [, grants] of state.grants.from("")) {
    for (const { lease } of grants)
      if (lease?.ttl) state.leasePauseMs = Math.max(state.leasePauseMs, durationMs(lease.ttl));
  }
  dropWorkers(state);
  state.grants = new SortedMap();
  state.lines.clear();
  state.presences.clear();
  state.shares.waiters.clear();
  state.shares.presences.clear();
  state.bytes.leases = 0;
  state.leasePauseEndsMs = endOf(state, state.leasePauseMs);
}
