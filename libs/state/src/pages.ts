import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { type Head, HeadSchema, type Page, PageSchema, type StoredResults } from "@quorate/api/storage/v1/snapshot";
import { countKeys } from "./keys.ts";
import { setLine } from "./leases.ts";
import { receiptId } from "./retries.ts";
import { memberOf, noRoster } from "./roster.ts";
import type { RetryResults, State } from "./state.ts";

type Section = Exclude<keyof Page, "$typeName" | "$unknown" | "head">;

/**
 * The state as it is now, as the chunks of a snapshot. This call is quick; each chunk is encoded
 * when it is asked for, and entries that apply in between do not show in it.
 */
export function toPages(state: State, rows: number): Iterable<Uint8Array> {
  const head = create(HeadSchema, {
    generation: state.generation,
    clockMs: BigInt(state.clockMs),
    epoch: state.epoch,
    revision: state.revision,
    rosterIndex: BigInt(state.rosterIndex),
    roster: state.roster,
    nextRoster: state.nextRoster,
    leasePauseMs: BigInt(state.leasePauseMs),
  });
  // A roster is up to 64 rows in itself.
  const sections = [
    section("rosters", [state.rosters.slice()], Math.ceil(rows / 64)),
    section("retiredDisks", [[...state.retiredDisks]], rows),
    section("records", [state.records.slice()], rows),
    section("receipts", [[...state.receipts.values()]], rows),
    section("keys", state.keys.freeze(), rows),
    section("grants", state.grants.freeze(), rows),
    section("waiters", [...state.lines.values()], rows),
    section("events", [state.events.slice()], rows),
    section(
      "results",
      [[...state.retryResults].flatMap(([id, remembered]) => storedResults(id, remembered))],
      rows,
      (stored) => stored.batches.reduce((sum, batch) => sum + batch.results.length, 1),
    ),
  ];
  return (function* pages(): Generator<Uint8Array> {
    yield encode({ head });
    for (const chunks of sections) yield* chunks;
  })();
}

/** Adds the next chunk of a snapshot to a state that began empty. Throws if it cannot be decoded. */
export function addPage(state: State, chunk: Uint8Array): void {
  const page = fromBinary(PageSchema, chunk);
  if (page.head) addHead(state, page.head);
  for (const roster of page.rosters) state.rosters.push(roster);
  for (const disk of page.retiredDisks) state.retiredDisks.add(disk);
  for (const record of page.records) state.records.push(record);
  for (const stored of page.receipts) if (stored.origin) state.receipts.set(receiptId(stored.origin), stored);
  for (const ownership of page.keys) {
    ownership.home = memberOf(state.roster, ownership.home)?.name ?? ownership.home;
    state.keys.set(ownership.key, ownership);
    countKeys(state, ownership.home, 1);
  }
  for (const grant of page.grants) state.grants.set(grant.lease?.name ?? "", grant);
  for (const waiter of page.waiters) {
    const name = waiter.lease?.name ?? "";
    setLine(state, name, [...(state.lines.get(name) ?? []), waiter]);
  }
  for (const event of page.events) state.events.push(event);
  for (const stored of page.results) addResults(state, stored);
}

function* section<Name extends Section>(
  name: Name,
  runs: readonly (readonly Page[Name][number][])[],
  rows: number,
  weigh: (row: Page[Name][number]) => number = () => 1,
): Generator<Uint8Array> {
  let page: Page[Name][number][] = [];
  let weight = 0;
  for (const run of runs) {
    for (const row of run) {
      page.push(row);
      weight += weigh(row);
      if (weight < rows) continue;
      yield encode({ [name]: page });
      page = [];
      weight = 0;
    }
  }
  if (page.length > 0) yield encode({ [name]: page });
}

function encode(fields: MessageInitShape<typeof PageSchema>): Uint8Array {
  return toBinary(PageSchema, create(PageSchema, fields));
}

/** One row for each batch, so that a busy session does not make one huge chunk. */
function storedResults(id: string, { expiresMs, fingerprint, floor, batches }: RetryResults): StoredResults[] {
  const row: StoredResults = {
    $typeName: "quorate.storage.v1.StoredResults",
    id,
    expiresMs: BigInt(expiresMs),
    fingerprint,
    floor,
    batches: [],
  };
  if (batches.size === 0) return [row];
  return [...batches].map(([sequence, results]) => ({
    ...row,
    batches: [{ $typeName: "quorate.storage.v1.BatchResults", sequence, results }],
  }));
}

function addResults(state: State, { id, expiresMs, fingerprint, floor, batches }: StoredResults): void {
  const known = state.retryResults.get(id);
  const remembered = known ?? { expiresMs: Number(expiresMs), fingerprint, floor, batches: new Map() };
  state.retryResults.set(id, remembered);
  if (!known) state.retryResultCount++;
  for (const { sequence, results } of batches) {
    remembered.batches.set(sequence, results);
    state.retryResultCount += results.length;
  }
}

function addHead(state: State, head: Head): void {
  state.generation = head.generation;
  state.clockMs = Number(head.clockMs);
  state.epoch = head.epoch;
  state.revision = head.revision;
  state.roster = head.roster ?? noRoster;
  state.rosterIndex = Number(head.rosterIndex);
  state.nextRoster = head.nextRoster;
  state.leasePauseMs = Number(head.leasePauseMs);
}
