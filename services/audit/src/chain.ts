import { create } from "@bufbuild/protobuf";
import { type Record, RecordSchema } from "@quorate/api/v1/audit";
import { type Row, sealOf } from "./row.ts";
import type { Store } from "./store.ts";

/**
 * Takes consecutive records of the cluster's chain, all after the cursor, and returns those that are new.
 *
 * A record is known by its hash, since after a recovery two records can share a generation and a sequence
 * number. Whatever the cluster shows at a sequence number is on the chain, and any other record there is lost.
 */
export function extendChain(store: Store, records: readonly Record[]): Record[] {
  const [first] = records;
  const last = records.at(-1);
  if (!first || !last) return [];
  return store.transaction(() => {
    if (first.sequence > store.state().cursor + 1n) bridge(store, first);
    const fresh: Record[] = [];
    for (const record of records) {
      if (choose(store, record.sequence, record.hash)) continue;
      store.insert(record);
      fresh.push(record);
    }
    // Generations only rise along the chain.
    const overtaken = store.rows("WHERE sequence > ? AND generation < ? AND lost = 0", last.sequence, last.generation);
    for (const row of overtaken) setLost(store, row, true);
    store.setState({ cursor: last.sequence });
    return fresh;
  });
}

export function gapRows(store: Store): Row[] {
  return store.rows("INDEXED BY by_result WHERE result = 'gap' ORDER BY gap_first");
}

/** The first sequence number from `sequence` on that no recorded gap covers. */
export function skipGaps(gaps: readonly Row[], sequence: bigint): bigint {
  return gaps.reduce(
    (next, gap) => (gap.gap_first <= next && next <= gap.gap_last ? gap.gap_last + 1n : next),
    sequence,
  );
}

/** Puts the row with this hash on the chain, if there is one, and takes the others at its place off. */
function choose(store: Store, sequence: bigint, hash: string): Row | undefined {
  const rows = store.rows("WHERE sequence = ?", sequence);
  for (const row of rows) setLost(store, row, row.hash !== hash);
  return rows.find((row) => row.hash === hash);
}

function setLost(store: Store, row: Row, isLost: boolean): void {
  const lost = BigInt(isLost);
  if (row.lost === lost) return;
  // A broken seal stays broken.
  const seal = sealOf(row) === row.seal ? sealOf({ ...row, lost }) : row.seal;
  store.run("UPDATE records SET lost = ?, seal = ? WHERE id = ?", lost, seal, row.id);
  store.run("UPDATE state SET lost_count = lost_count + ?", isLost ? 1n : -1n);
}

/** The node no longer keeps what comes before `oldest`. Links it to the rows that are here, or records a gap. */
function bridge(store: Store, oldest: Record): void {
  let last = oldest.sequence - 1n;
  let hash = oldest.previousHash;
  for (; last > 0n; last--) {
    const row = choose(store, last, hash);
    if (!row) break;
    if (row.lost === 0n) return;
    hash = row.previous_hash;
  }
  const held =
    store.state().cursor ||
    store.number("SELECT max(sequence) FROM records WHERE sequence BETWEEN 1 AND ? AND lost = 0", last);
  const first = skipGaps(gapRows(store), held + 1n);
  if (first > last) return;
  const gap = create(RecordSchema, {
    time: oldest.time,
    generation: oldest.generation,
    actor: "system:audit",
    command: "follow",
    result: "gap",
    detail: `${last - first + 1n} records are missing, ${first} to ${last}: the nodes no longer kept them`,
  });
  store.insert(gap, { first, last });
}
