import type { Identity } from "@quorate/api/storage/v1/identity";
import type { Snapshot } from "@quorate/api/storage/v1/snapshot";
import type { Entry, HardState } from "@quorate/raft";
import { type Disk, formatNeeded, type Transaction } from "@quorate/storage/disk";

/** What survives a crash. */
export class Platter {
  /** It never falls, even if what raised it is overwritten. */
  format = 1;
  identity: Identity | undefined;
  hardState: HardState = { term: 0, vote: "", commit: 0 };
  entries: Entry[] = [];
  snapshots: Snapshot[] = [];
  readonly chunks = new Map<string, Uint8Array[]>();
  peersFile: string | undefined;
  /** Its commit counter is ahead of it. */
  lostData = false;

  /** The disk ID under which it still has all that it promised. */
  get intactId(): string | undefined {
    return this.lostData ? undefined : this.identity?.disk;
  }

  get last(): { index: number; term: number } {
    const { index, term } = this.entries.at(-1) ?? this.snapshots[0] ?? { index: 0, term: 0 };
    return { index: Number(index), term: Number(term) };
  }

  holds({ index, term }: { index: number; term: number }): boolean {
    if (index <= (this.snapshots[0]?.index ?? 0)) return true;
    return this.entries[index - (this.entries[0]?.index ?? 0)]?.term === term;
  }

  write(transaction: Transaction): void {
    const { identity, hardState, chunk, dropSnapshots, addSnapshot, compactThrough, entries } = transaction;
    this.format = Math.max(this.format, formatNeeded(transaction));
    this.identity = identity ?? this.identity;
    if (identity) this.lostData = false;
    this.hardState = hardState ?? this.hardState;
    if (chunk) {
      const chunks = this.chunks.get(chunk.snapshotId) ?? [];
      chunks[chunk.number] = chunk.data;
      this.chunks.set(chunk.snapshotId, chunks);
    }
    for (const id of dropSnapshots ?? []) this.chunks.delete(id);
    if (dropSnapshots) this.snapshots = this.snapshots.filter(({ id }) => !dropSnapshots.includes(id));
    if (addSnapshot) this.snapshots = [addSnapshot, ...this.snapshots];
    if (compactThrough) this.entries = this.entries.filter(({ index }) => index > compactThrough);
    if (!entries?.[0]) return;
    while ((this.entries.at(-1)?.index ?? 0) >= entries[0].index) this.entries.pop();
    this.entries.push(...entries);
  }

  copy(): Platter {
    const { format, identity, hardState, snapshots } = this;
    const copy = Object.assign(new Platter(), { format, identity, hardState, snapshots, entries: [...this.entries] });
    for (const [id, chunks] of this.chunks) copy.chunks.set(id, [...chunks]);
    return copy;
  }
}

export interface Drive {
  /** Runs the work after the disk's delay, in order, and then settles. After a crash, neither happens. */
  perform<Result>(work: () => Result): Promise<Result>;
  isFull(): boolean;
  wrote?(transaction: Transaction): void;
}

export function openDisk(platter: Platter, drive: Drive): Disk {
  for (const id of platter.chunks.keys()) {
    if (!platter.snapshots.some((snapshot) => snapshot.id === id)) platter.chunks.delete(id);
  }
  let failed = false;
  return {
    load: () =>
      drive.perform(() => {
        const { identity, hardState, snapshots, lostData } = platter;
        return { identity, hardState, snapshots, lostData };
      }),
    readEntries: (after) => drive.perform(() => platter.entries.filter(({ index }) => index > after)),
    readChunk: (id, number) => drive.perform(() => platter.chunks.get(id)?.[number]),
    copyAside: () => drive.perform(() => "a copy"),
    commit: (transaction) =>
      drive.perform(() => {
        failed ||= drive.isFull();
        if (failed) throw new DiskFull();
        platter.write(transaction);
        drive.wrote?.(transaction);
      }),
  };
}

export class DiskFull extends Error {
  override readonly message = "the disk is full";
}
