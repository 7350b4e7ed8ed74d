import type { LiveGroup, State } from "./state.ts";
import { clusterVersionOf } from "./versions.ts";

/** What a leader times: a lease by its name, or a presence or a worker by its ID. */
export type Timed = string | bigint;

/** The entry being applied. */
export interface ApplyContext {
  readonly state: State;
  readonly index: bigint;
  /** Collects what starts or ends its time here, for the leader. */
  readonly touched: Timed[];
  /** Collects the groups whose workers or size change. Each is rebalanced once, at the end of the entry. */
  readonly unbalanced: Set<LiveGroup>;
}

/** When a time that starts now is over, on the cluster's clock, which counts whole milliseconds. 0 at version 1. */
export function endOf(state: State, ms: number): bigint {
  return clusterVersionOf(state.roster) === 1 ? 0n : BigInt(state.clockMs + Math.ceil(ms) + 1);
}

/** A number for a ticket, a presence or a worker. It is never below the index, so no ticket of version 1 has it. */
export function nextSerial({ state, index }: ApplyContext): bigint {
  if (clusterVersionOf(state.roster) === 1) return index;
  state.serial = state.serial < index ? index : state.serial + 1n;
  return state.serial;
}
