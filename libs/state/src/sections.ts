import { create } from "@bufbuild/protobuf";
import { type Head, HeadSchema, type Page } from "@quorate/api/storage/v1/snapshot";
import { storeRecord } from "./data-records.ts";
import { addEvent } from "./events.ts";
import { putGrant } from "./grants.ts";
import { freezeDrains, keepDrain } from "./groups/drains.ts";
import { addPartitions, ensureGroup, freezePartitions } from "./groups/group.ts";
import { addWorker } from "./groups/workers.ts";
import { addKey } from "./keys.ts";
import { addWaiter } from "./lines.ts";
import { addPresence, storedPresence } from "./presences.ts";
import { addStoredResults, freezeRetryResults, receiptId } from "./retries.ts";
import { memberOf, noRoster } from "./roster.ts";
import type { State } from "./state.ts";
import { addToken } from "./tokens.ts";
import { ownBytes, withOwnLease } from "./values.ts";

export type SectionName = Exclude<keyof Page, "$typeName" | "$unknown" | "head">;

/** One kind of row in the state. Snapshots and digests are both made from these. */
export interface Section<Row = unknown> {
  /** The rows as they are now, in runs. The call is quick, and entries that apply later do not show in them. */
  freeze(state: State): Iterable<readonly Row[]>;
  add(state: State, row: Row): void;
  /** How many plain rows one is worth, if more than 1. */
  weigh?(row: Row): number;
}

const typed: { [Name in SectionName]: Section<Page[Name][number]> } = {
  rosters: {
    freeze: (state) => [state.rosters.slice()],
    add: (state, roster) => state.rosters.push(roster),
    weigh: (roster) => roster.members.length,
  },
  retiredDisks: {
    freeze: (state) => [[...state.retiredDisks]],
    add: (state, disk) => state.retiredDisks.add(disk),
  },
  records: {
    freeze: (state) => [state.records.slice()],
    add: (state, record) => state.records.push(record),
  },
  receipts: {
    freeze: (state) => [[...state.receipts.values()]],
    add: (state, stored) => stored.origin && state.receipts.set(receiptId(stored.origin), stored),
  },
  tokens: {
    freeze: (state) => [[...state.tokens.values()]],
    add: addToken,
  },
  keys: {
    freeze: (state) => state.keys.freeze(),
    add(state, ownership) {
      ownership.home = memberOf(state.roster, ownership.home)?.name ?? ownership.home;
      addKey(state, ownership);
    },
  },
  presences: {
    freeze: (state) => [Array.from(state.presences.values(), storedPresence)],
    add: addPresence,
    weigh: ({ lost }) => 1 + lost.length,
  },
  grants: {
    freeze: (state) => flatten(state.grants.freeze()),
    add: (state, grant) => putGrant(state, withOwnLease(grant)),
    weigh: ({ lease }) => rowWith(lease?.value),
  },
  waiters: {
    freeze: (state) => [...state.lines.values()],
    add: (state, waiter) => addWaiter(state, withOwnLease(waiter)),
    weigh: ({ lease }) => rowWith(lease?.value),
  },
  dataRecords: {
    freeze: (state) => state.dataRecords.freeze(),
    add: storeRecord,
    weigh: ({ value }) => rowWith(value),
  },
  workers: {
    freeze: (state) => [Array.from(state.workers.values(), ({ row }) => row)],
    add: addWorker,
  },
  partitions: {
    freeze: freezePartitions,
    add: addPartitions,
    weigh: ({ partitions }) => partitions.reduce((sum, { checkpoint }) => sum + rowWith(checkpoint), 0),
  },
  drains: {
    freeze: freezeDrains,
    add: (state, { group, name, presence }) => keepDrain(state, ensureGroup(state, group), name, presence),
  },
  events: {
    freeze: (state) => [state.events.slice()],
    add(state, event) {
      if (event.record) event.record.value = ownBytes(event.record.value);
      addEvent(state, withOwnLease(event));
    },
    weigh: ({ lease, record }) => rowWith((lease ?? record)?.value),
  },
  results: {
    freeze: freezeRetryResults,
    add: addStoredResults,
    weigh: (stored) => stored.batches.reduce((sum, batch) => sum + batch.results.length, 1),
  },
};

function rowWith(value: Uint8Array | undefined): number {
  return 1 + Math.floor((value?.length ?? 0) / 256);
}

function* flatten<Row>(runs: Iterable<readonly (readonly Row[])[]>): Generator<readonly Row[]> {
  for (const run of runs) yield* run;
}

export const sections = Object.entries(typed) as [SectionName, Section][];

/** Some rows of one section. */
export interface Slice {
  readonly name: SectionName;
  readonly rows: readonly unknown[];
}

/** Every row as it is now, in slices of about `size` plain rows. Each slice is made when it is asked for. */
export function freezeRows(state: State, size: number): Iterable<Slice> {
  const frozen = sections.map(([name, { freeze, weigh }]) => ({ name, weigh, runs: freeze(state) }));
  return (function* slices(): Generator<Slice> {
    for (const { name, weigh, runs } of frozen) {
      let rows: unknown[] = [];
      let weight = 0;
      for (const run of runs) {
        for (const row of run) {
          rows.push(row);
          weight += weigh?.(row) ?? 1;
          if (weight < size) continue;
          yield { name, rows };
          rows = [];
          weight = 0;
        }
      }
      if (rows.length > 0) yield { name, rows };
    }
  })();
}

export function headOf(state: State): Head {
  return create(HeadSchema, {
    generation: state.generation,
    clockMs: BigInt(state.clockMs),
    epoch: state.epoch,
    revision: state.revision,
    rosterIndex: BigInt(state.rosterIndex),
    roster: state.roster,
    nextRoster: state.nextRoster,
    leasePauseMs: BigInt(state.leasePauseMs),
    leasePauseEndsMs: state.leasePauseEndsMs,
    serial: state.serial,
    tokensIndex: state.tokensIndex,
  });
}

export function addHead(state: State, head: Head): void {
  state.generation = head.generation;
  state.clockMs = Number(head.clockMs);
  state.epoch = head.epoch;
  state.revision = head.revision;
  state.roster = head.roster ?? noRoster;
  state.rosterIndex = Number(head.rosterIndex);
  state.nextRoster = head.nextRoster;
  state.leasePauseMs = Number(head.leasePauseMs);
  state.leasePauseEndsMs = head.leasePauseEndsMs;
  state.serial = head.serial;
  state.tokensIndex = head.tokensIndex;
}
