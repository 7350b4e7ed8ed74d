import { setImmediate as nextTurn } from "node:timers/promises";
import { hashRecord } from "@quorate/state";
import { gapRows, skipGaps } from "./chain.ts";
import { hiddenAmong } from "./index-check.ts";
import { largestInteger, type Row, sealOf, toRecord } from "./row.ts";
import type { Store } from "./store.ts";
import { TallyCheck } from "./tally-check.ts";

export interface Fault {
  /** 0 if the row is not on the chain. */
  readonly sequence: bigint;
  readonly problem: string;
}

export interface Inspection {
  /** The cursor up to which the chain was walked. */
  readonly end: bigint;
  checked: bigint;
  fault?: Fault | undefined;
  /** The last record that the chain lacks because of a recorded gap. */
  lastSkipped: bigint;
  readonly recoveries: Row[];
  readonly lost: Row[];
  lostCount: bigint;
  readonly gaps: Row[];
}

const listLimit = 1000;

/** Checks the rows against each other, the cursor and the tally, as they were when it was called. */
export async function inspect(store: Store, signal?: AbortSignal): Promise<Inspection> {
  const tally = new TallyCheck(store);
  try {
    const found = await walk(store, tally, signal);
    const problem = found.fault ? undefined : tally.problem();
    if (problem) found.fault = { sequence: 0n, problem };
    return found;
  } finally {
    tally.close();
  }
}

async function walk(store: Store, tally: TallyCheck, signal: AbortSignal | undefined): Promise<Inspection> {
  const state = store.state();
  const found: Inspection = {
    end: state.cursor,
    checked: 0n,
    lastSkipped: 0n,
    recoveries: [],
    lost: [],
    lostCount: 0n,
    gaps: gapRows(store),
  };
  let previous: Row | undefined;
  let offChain: Fault | undefined;

  /** What is wrong if the chain goes on at `sequence`. */
  function missingBefore(sequence: bigint): Fault | undefined {
    const expected = (previous?.sequence ?? 0n) + 1n;
    if (sequence <= expected) return undefined;
    const missing = skipGaps(found.gaps, expected);
    if (missing < sequence) return { sequence: missing, problem: `record ${missing} is missing` };
    found.lastSkipped = sequence - 1n;
    return undefined;
  }

  function checkLink(row: Row): string | undefined {
    if (row.sequence === previous?.sequence) return "is there twice";
    const adjacent = row.sequence === (previous?.sequence ?? 0n) + 1n;
    if (adjacent && row.previous_hash !== (previous?.hash ?? "")) return "does not follow the record before it";
    return undefined;
  }

  function check(row: Row, hidden: boolean): Fault | undefined {
    const sealed = sealOf(row) === row.seal;
    if (row.sequence <= 0n) {
      tally.see(row);
      if (!sealed || hidden)
        offChain ??= { sequence: 0n, problem: `row ${row.id}, which is outside the chain, was changed` };
      return undefined;
    }
    const bad = (what: string): Fault => ({ sequence: row.sequence, problem: `record ${row.sequence} ${what}` });
    const missing = missingBefore(row.sequence > found.end ? found.end + 1n : row.sequence);
    if (missing) return missing;
    if (!sealed || hashRecord(toRecord(row)) !== row.hash) return bad("was changed or moved");
    if (hidden) return bad("is missing from a search index");
    if (row.lost !== 0n) {
      if (row.generation >= state.generation) return bad("is marked as lost, but no recovery came after it");
      if (++found.lostCount <= listLimit) found.lost.push(row);
      return undefined;
    }
    // While a recovered chain is read again, older rows wait beyond the cursor to be judged.
    if (row.sequence > found.end) return row.generation < state.generation ? undefined : bad("was never received");
    const broken = checkLink(row);
    if (broken) return bad(broken);
    if (row.command === "recover" && found.recoveries.length < listLimit) found.recoveries.push(row);
    found.checked += 1n;
    previous = row;
    return undefined;
  }

  for await (const rows of inSequence(store, signal)) {
    const hidden = hiddenAmong(store, rows);
    for (const row of rows) {
      found.fault = check(row, hidden.has(row.id));
      if (found.fault) return found;
    }
  }
  found.fault = missingBefore(found.end + 1n) ?? offChain;
  const settled = store.state().lost_count === state.lost_count;
  if (!found.fault && settled && found.lostCount !== state.lost_count) {
    const problem = `${state.lost_count} records were marked as lost, and ${found.lostCount} are there`;
    found.fault = { sequence: 0n, problem };
  }
  return found;
}

/** Every row that is there now, a few milliseconds' worth at a time, so that other calls are answered meanwhile. */
async function* inSequence(store: Store, signal: AbortSignal | undefined): AsyncIterable<Row[]> {
  const lastId = store.lastId();
  const order = "AND id <= ? ORDER BY sequence, id LIMIT 500";
  let rows = store.rows(`INDEXED BY by_sequence WHERE sequence >= ? ${order}`, -largestInteger - 1n, lastId);
  for (let last = rows.at(-1); last; last = rows.at(-1)) {
    yield rows;
    await nextTurn(undefined, { signal });
    rows = store.rows(`INDEXED BY by_sequence WHERE sequence = ? AND id > ? ${order}`, last.sequence, last.id, lastId);
    if (rows.length === 0)
      rows = store.rows(`INDEXED BY by_sequence WHERE sequence > ? ${order}`, last.sequence, lastId);
  }
}
