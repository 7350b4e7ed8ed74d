import type { Roster, StoredToken } from "@quorate/api/storage/v1/log";
import type {
  Grant,
  StoredPartition,
  StoredPresence,
  StoredReceipt,
  StoredWorker,
  Waiter,
} from "@quorate/api/storage/v1/snapshot";
import type { Record as AuditRecord } from "@quorate/api/v1/audit";
import type { Event, Ownership, Result } from "@quorate/api/v1/ownership";
import type { DataRecord } from "@quorate/api/v1/records";
import { KeyLeaf } from "./key-leaf.ts";
import { limits } from "./limits.ts";
import { noRoster } from "./roster.ts";
import { Share } from "./share.ts";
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
  readonly records: Tail<AuditRecord>;
  /** In order of expiry. */
  readonly receipts: Map<string, StoredReceipt>;
  /** By name, oldest first. */
  readonly tokens: Map<string, StoredToken>;
  /** The index of the last entry that changed them. */
  tokensIndex: bigint;

  /** The last epoch and the last revision issued. */
  epoch: bigint;
  revision: bigint;
  events: Tail<Event>;
  keys: SortedMap<Ownership, KeyLeaf>;
  keysByHome: Map<string, number>;
  /** The holders of each lease or semaphore, oldest first. No list is empty. */
  grants: SortedMap<readonly Grant[]>;
  /** Who waits for each lease, first come first. */
  readonly lines: Map<string, readonly Waiter[]>;
  /** Oldest first. */
  readonly presences: Map<bigint, LivePresence>;
  readonly dataRecords: SortedMap<DataRecord>;
  readonly groups: SortedMap<LiveGroup>;
  /** Of all groups, by ID, oldest first. */
  readonly workers: Map<bigint, LiveWorker>;
  /** The last ticket, presence or worker ID issued. At version 1 a ticket is its entry's index, and this stays 0. */
  serial: bigint;
  /** If not 0, no lease is granted until a leader has counted this long. */
  leasePauseMs: number;
  /** When that pause ends on the cluster's clock. 0 if it began at version 1. */
  leasePauseEndsMs: bigint;
  /** In order of expiry. */
  readonly retryResults: Map<string, RetryResults>;
  /** Who holds how much. Each session or key counts as one more result, and each lost claim as a waiter. */
  readonly shares: Readonly<Record<"results" | "resultBytes" | "waiters" | "presences", Share>>;
  /** What counts toward `max_bytes`, at any version. `leases` includes waiters, presences, workers and lost claims. */
  readonly bytes: Record<"keys" | "leases" | "records" | "groups", number>;
}

/** The results kept for the retries of one session or idempotency key. */
export interface RetryResults {
  readonly id: string;
  readonly actor: string;
  expiresMs: number;
  readonly fingerprint: string;
  floor: bigint;
  readonly batches: Map<bigint, Result[]>;
}

/** A presence, with an index of the grants and waiters that name it. */
export interface LivePresence {
  /** Its `lost` is empty here. */
  row: StoredPresence;
  /** The name of the lease that each claim holds or waits for. */
  readonly claims: Map<bigint, string>;
  /** The claims that are in line. */
  readonly inLine: Set<bigint>;
  /** The epoch of each grant that a claim won in line and has yet to confirm, and the highest there has been. */
  readonly granted: Map<bigint, bigint>;
  lastGranted: bigint;
  readonly lost: Set<bigint>;
  /** By claim, oldest first. */
  readonly workers: Map<bigint, LiveWorker>;
}

export interface LiveGroup {
  readonly name: string;
  readonly partitions: StoredPartition[];
  /** How many of them have an owner. */
  owned: number;
  /** Oldest first. */
  readonly workers: Set<LiveWorker>;
  /** Those that no namesake has replaced. */
  readonly byName: Map<string, LiveWorker>;
  /** The presence of each worker that an operator drained, by its name and oldest first. */
  readonly drains: Map<string, bigint>;
}

/** A worker, with an index of the partitions that name it. */
export interface LiveWorker {
  row: StoredWorker;
  readonly group: LiveGroup;
  readonly owned: Set<number>;
  readonly givingUp: Set<number>;
  /** It has been told nothing after this version. */
  version: bigint;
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
    tokens: new Map(),
    tokensIndex: 0n,
    epoch: 0n,
    revision: 0n,
    events: new Tail(limits.events),
    keys: new SortedMap<Ownership, KeyLeaf>(() => new KeyLeaf()),
    keysByHome: new Map(),
    grants: new SortedMap(),
    lines: new Map(),
    presences: new Map(),
    dataRecords: new SortedMap(),
    groups: new SortedMap(),
    workers: new Map(),
    serial: 0n,
    leasePauseMs: 0,
    leasePauseEndsMs: 0n,
    retryResults: new Map(),
    shares: {
      results: new Share("retry results", limits.results),
      waiters: new Share("waiters", limits.waiters),
      presences: new Share("presences", limits.presences),
      resultBytes: new Share("retry bytes", limits.resultBytes),
    },
    bytes: { keys: 0, leases: 0, records: 0, groups: 0 },
  };
}
