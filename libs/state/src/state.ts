import type { Roster } from "@quorate/api/storage/v1/log";
import type { Grant, StoredReceipt, Waiter } from "@quorate/api/storage/v1/snapshot";
import type { Record } from "@quorate/api/v1/audit";
import type { Event, Ownership, Result } from "@quorate/api/v1/ownership";
import { limits } from "./limits.ts";
import { noRoster } from "./roster.ts";
import { SortedMap } from "./sorted-map.ts";
import { Tail } from "./tail.ts";

/**
 * What the log adds up to: the same on every node at the same index. The messages in it are replaced
 * and never changed, so snapshots, events and results can share them.
 */
export interface State {
  generation: bigint;
  /** The cluster's clock, as of the last entry that carried it. */
  clockMs: number;

  roster: Roster;
  /** The index of the entry that set the roster. */
  rosterIndex: number;
  /** Between a joint entry and its final one: the roster to come. */
  nextRoster: Roster | undefined;
  readonly rosters: Tail<Roster>;
  readonly retiredDisks: Set<string>;
  readonly records: Tail<Record>;
  /** In order of expiry. */
  readonly receipts: Map<string, StoredReceipt>;

  /** The last epoch and the last revision issued. */
  epoch: bigint;
  revision: bigint;
  events: Tail<Event>;
  readonly keys: SortedMap<Ownership>;
  readonly keysByHome: Map<string, number>;
  grants: SortedMap<Grant>;
  /** Who waits for each lease, first come first. */
  readonly lines: Map<string, readonly Waiter[]>;
  waiters: number;
  /** If not 0, no lease is granted until a leader has counted this long. */
  leasePauseMs: number;
  /** In order of expiry. */
  readonly retryResults: Map<string, RetryResults>;
  /** How many results `retryResults` holds, counting each session or key as one more. */
  retryResultCount: number;
}

/** The results kept for the retries of one session or idempotency key. */
export interface RetryResults {
  readonly id: string;
  expiresMs: number;
  readonly fingerprint: string;
  floor: bigint;
  readonly batches: Map<bigint, Result[]>;
}

export function emptyState(): State {
  return {
    generation: 1n,
    clockMs: 0,
    roster: noRoster,
    rosterIndex: 0,
    nextRoster: undefined,
    rosters: new Tail(limits.rosters),
    retiredDisks: new Set(),
    records: new Tail(limits.records),
    receipts: new Map(),
    epoch: 0n,
    revision: 0n,
    events: new Tail(limits.events),
    keys: new SortedMap(),
    keysByHome: new Map(),
    grants: new SortedMap(),
    lines: new Map(),
    waiters: 0,
    leasePauseMs: 0,
    retryResults: new Map(),
    retryResultCount: 0,
  };
}
