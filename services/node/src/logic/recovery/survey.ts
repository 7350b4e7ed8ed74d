import type { Identity } from "@quorate/api/storage/v1/identity";
import type { Roster } from "@quorate/api/storage/v1/log";
import type { Entry, Position, Seat } from "@quorate/raft";
import type { Logger } from "@quorate/runtime/ports";
import { apply, type State } from "@quorate/state";
import type { Disk, Stored } from "@quorate/storage/disk";
import { loadState, noUsableSnapshot } from "../snapshots/store.ts";

const progressEveryBytes = 8 << 20;

/** Everything that a stopped node holds. */
export interface Survey {
  readonly stored: Stored;
  readonly identity: Identity | undefined;
  /** After every entry, committed or not, and with no transition in flight. */
  readonly state: State;
  /** The roster as of the last entry that the node knew to be committed. */
  readonly committedRoster: Roster;
  readonly commitIndex: number;
  /** Every set of voters that may have governed from the commit index on. */
  readonly voterSets: readonly (readonly Seat[])[];
  readonly last: Position;
  /** How many entries lie past the commit index. */
  readonly uncommitted: number;
  readonly unusableSnapshots: number;
}

/** Reads a disk, and changes nothing. */
export async function survey(disk: Disk, log: Logger): Promise<Survey> {
  const stored = await disk.load();
  if (stored.lostData) log.warn({}, "the data directory has lost writes that it had synced");
  if (stored.snapshots.length > 0)
    log.info({ snapshots: stored.snapshots.length }, "reading the newest usable snapshot");
  const { durable, state, unusable } = await loadState(disk, stored, log);
  if (unusable.length > 0 && unusable.length === stored.snapshots.length) throw noUsableSnapshot(unusable.length);
  const { snapshot, entries, hardState } = durable;
  const commitIndex = Math.max(hardState.commit, snapshot.index);
  const { index, term } = entries.at(-1) ?? snapshot;
  let committedRoster = state.roster;
  let unreported = 0;
  for (const entry of entries) {
    apply(state, entry);
    if (entry.index <= commitIndex) committedRoster = state.roster;
    unreported += entry.data.length;
    if (unreported < progressEveryBytes) continue;
    log.info({ index: entry.index, lastIndex: index }, "replaying the log");
    unreported = 0;
  }
  state.nextRoster = undefined;
  return {
    stored,
    identity: stored.identity,
    state,
    committedRoster,
    commitIndex,
    voterSets: voterSetsFrom([snapshot.configuration ?? [], entries].flat(), commitIndex),
    last: { index, term },
    uncommitted: Number(stored.identity?.recovery?.uncommitted ?? index - commitIndex),
    unusableSnapshots: unusable.length,
  };
}

function voterSetsFrom(entries: readonly Entry[], commitIndex: number): Seat[][] {
  const changes = entries.filter(({ configuration }) => configuration);
  const lastCommitted = changes.findLastIndex(({ index }) => index <= commitIndex);
  return changes
    .slice(Math.max(0, lastCommitted))
    .flatMap(({ configuration }) => configuration ?? [])
    .flatMap(({ seats, voters, outgoing }) =>
      [outgoing, voters].map((names) => seats.filter(({ name }) => names.includes(name))),
    )
    .filter((seats) => seats.length > 0);
}

export function countEntries(count: number | bigint): string {
  return `${count} ${Number(count) === 1 ? "entry" : "entries"}`;
}
