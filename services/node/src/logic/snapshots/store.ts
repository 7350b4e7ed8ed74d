import type { Snapshot } from "@quorate/api/storage/v1/snapshot";
import type { Durable } from "@quorate/raft";
import type { Logger } from "@quorate/runtime/ports";
import { emptyState, type State } from "@quorate/state";
import type { Disk, Stored } from "@quorate/storage/disk";
import {
  baseOf,
  Checksum,
  checkFormat,
  type FrozenState,
  noSnapshot,
  type Provenance,
  SnapshotReader,
} from "./format.ts";

/** Stores the chunks one by one, between other writes. They count once the description is added. */
export async function storeChunks(disk: Disk, { format, chunks }: FrozenState, about: Provenance): Promise<Snapshot> {
  const checksum = new Checksum();
  for (const data of chunks) {
    await disk.commit({ chunk: { snapshotId: about.id, number: checksum.chunks, data } });
    checksum.add(data);
  }
  return checksum.describe(format, about);
}

export interface Loaded {
  readonly durable: Durable;
  /** As of the durable snapshot. */
  readonly state: State;
  /** The snapshots that were tried first and could not be used. */
  readonly unusable: readonly Snapshot[];
}

/**
 * Restores the newest snapshot that is intact and leaves no gap before the log. If none is, a log
 * that is complete from its first entry serves instead.
 */
export async function loadState(disk: Disk, { hardState, snapshots }: Stored, log: Logger): Promise<Loaded> {
  const unusable: Snapshot[] = [];
  for (const snapshot of [...snapshots, undefined]) {
    const base = snapshot ? baseOf(snapshot) : noSnapshot;
    const state = snapshot ? await readState(disk, snapshot) : emptyState();
    const entries = state ? await disk.readEntries(base.index) : [];
    const reaches = Math.max(
      hardState.commit,
      ...snapshots.map(({ index }) => Number(index)),
      Math.min(1, unusable.length),
    );
    const whole = (entries[0]?.index ?? base.index + 1) === base.index + 1 && base.index + entries.length >= reaches;
    if (state && whole) return { durable: { hardState, snapshot: base, entries }, state, unusable };
    if (!snapshot) break;
    unusable.push(snapshot);
    log.warn({ index: base.index }, state ? "the log does not continue from a snapshot" : "a snapshot is damaged");
  }
  throw noUsableSnapshot(snapshots.length);
}

export function noUsableSnapshot(count: number): Error {
  const cause = count === 0 ? "the log has a gap and there is no snapshot" : `no snapshot is usable (${count} tried)`;
  return new Error(
    `${cause}: the data directory is unchanged; use another node or a backup, and reseat this one empty`,
  );
}

async function readState(disk: Disk, snapshot: Snapshot): Promise<State | undefined> {
  checkFormat("a snapshot in the data directory", snapshot.format);
  const reader = new SnapshotReader();
  while (reader.chunks < snapshot.chunks) {
    const chunk = await disk.readChunk(snapshot.id, reader.chunks);
    if (!chunk) return undefined;
    reader.add(chunk);
  }
  return reader.finish(snapshot);
}
