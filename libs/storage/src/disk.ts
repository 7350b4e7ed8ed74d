import type { Identity } from "@quorate/api/storage/v1/identity";
import type { Snapshot } from "@quorate/api/storage/v1/snapshot";
import type { Entry, HardState } from "@quorate/raft";
import { clusterVersionIn } from "@quorate/state";

/**
 * A node's durable storage. Calls take effect in the order in which they were made, and settle in
 * that order. Once a commit has failed, every later commit fails too.
 */
export interface Disk {
  load(): Promise<Stored>;
  /** The stored entries after an index, in order. They start later if earlier ones were compacted. */
  readEntries(after: number): Promise<Entry[]>;
  readChunk(snapshotId: string, number: number): Promise<Uint8Array | undefined>;
  /** Resolves once the whole transaction is durable. A crash keeps all of it or none. */
  commit(transaction: Transaction): Promise<void>;
  /** Keeps a copy of everything stored, outside the store, and says where. */
  copyAside(): Promise<string>;
}

export interface Stored {
  /** Absent in a new data directory. */
  readonly identity: Identity | undefined;
  /** Zeros and an empty vote in a new data directory. */
  readonly hardState: HardState;
  /** Most recently added first. One whose description cannot be decoded has only its `id`. */
  readonly snapshots: readonly Snapshot[];
  /** Commits that were durable are gone. It stays true until an identity is committed. */
  readonly lostData: boolean;
}

/** The parts apply in the order in which they are listed. */
export interface Transaction {
  readonly identity?: Identity | undefined;
  readonly hardState?: HardState | undefined;
  /** Part of a snapshot in the making. Chunks whose snapshot was never added go at the next start. */
  readonly chunk?: { readonly snapshotId: string; readonly number: number; readonly data: Uint8Array };
  /** Drops the descriptions and chunks of these snapshots, added or not. */
  readonly dropSnapshots?: readonly string[];
  readonly addSnapshot?: Snapshot | undefined;
  /** Drops the entries up to and including this index. `Infinity` drops them all. */
  readonly compactThrough?: number | undefined;
  /** Consecutive entries. They replace whatever is stored from the first one's index on. */
  readonly entries?: readonly Entry[];
}

/** The format that a disk has at least once this is stored. It is all that keeps older software off the disk. */
export function formatNeeded({ addSnapshot, entries = [] }: Transaction): number {
  return entries.reduce((format, entry) => Math.max(format, clusterVersionIn(entry)), addSnapshot?.format ?? 1);
}
