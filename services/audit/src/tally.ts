import { type Row, sealOf } from "./row.ts";
import type { Sql } from "./sql.ts";

/** One actor's rows of one result. */
export interface Source {
  readonly result: string;
  readonly actor: string;
  readonly count: bigint;
}

interface Total {
  /** The newest row that was ever counted. */
  readonly last_id: bigint;
  readonly checksum: string;
}

/** Folds a row into a checksum, or out of it again. Order does not matter, so any row can be pruned. */
export function toggle(checksum: string, row: Row): string {
  const before = /^[0-9a-f]+$/.test(checksum) ? BigInt(`0x${checksum}`) : 0n;
  return (before ^ BigInt(`0x${sealOf(row)}`)).toString(16);
}

export const emptyChecksum = "0";

/**
 * Accounts for the rows outside the chain: a count for each source, and one checksum of them all. It changes in the
 * transaction that adds or prunes a row, so a row that comes or goes in any other way leaves it wrong for good.
 */
export class Tally {
  readonly #sql: Sql;
  readonly #watchers = new Set<(row: Row) => void>();

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  sources(): Source[] {
    return this.#sql.all("SELECT result, actor, count FROM sources");
  }

  total(): Total | undefined {
    return this.#sql.all<Total>("SELECT * FROM tally")[0];
  }

  add(row: Row): void {
    const counted = "INSERT INTO sources VALUES (?, ?, 1, ?) ON CONFLICT DO UPDATE SET count = count + 1, last_id = ?";
    this.#sql.run(counted, row.result, row.actor, row.id, row.id);
    this.#toggle(row);
  }

  /** Deletes up to `limit` rows of a result that has more than `kept`: each time the first to arrive of the source with most. */
  prune(result: string, kept: number, limit: number): void {
    const sql = this.#sql;
    const excess = Number(sql.number("SELECT sum(count) FROM sources WHERE result = ?", result)) - kept;
    // The newest row stays, so that its ID, which followers hold as their cursor, is never given out again.
    const newest = sql.number("SELECT max(id) FROM records");
    const largest = "SELECT * FROM sources WHERE result = ? ORDER BY count DESC, last_id LIMIT 1";
    const oldest =
      "INDEXED BY by_arrival WHERE sequence = 0 AND result = ? AND actor = ? AND id < ? ORDER BY id LIMIT 1";
    for (let left = Math.min(excess, limit); left > 0; left--) {
      const [source] = sql.all<Source>(largest, result);
      if (!source) return;
      const { actor, count } = source;
      if (count > 1n) sql.run("UPDATE sources SET count = count - 1 WHERE result = ? AND actor = ?", result, actor);
      else sql.run("DELETE FROM sources WHERE result = ? AND actor = ?", result, actor);
      // If somebody has deleted it already, the checksum goes on saying so.
      const [row] = sql.rows(oldest, result, actor, newest);
      if (!row) continue;
      sql.run("DELETE FROM records WHERE id = ?", row.id);
      this.#toggle(row);
      for (const watcher of this.#watchers) watcher(row);
    }
  }

  /** Passes on each row that is pruned, until the function that it returns is called. */
  watchPruning(watcher: (row: Row) => void): () => void {
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  }

  /** A sink of cluster version 1 adds and prunes rows, and keeps no tally. If one has, the rows are taken as they are. */
  adopt(): void {
    const sql = this.#sql;
    const after = (id: bigint): Row[] =>
      sql.rows("INDEXED BY by_sequence WHERE sequence = 0 AND id > ? ORDER BY id LIMIT 1000", id);
    const total = this.total();
    if (total && after(total.last_id).length === 0) return;
    sql.run("DELETE FROM sources");
    sql.run("DELETE FROM tally");
    sql.run("INSERT INTO tally VALUES (0, ?)", emptyChecksum);
    for (let rows = after(0n); rows.length > 0; rows = after(this.total()?.last_id ?? 0n)) {
      for (const row of rows) this.add(row);
    }
  }

  #toggle(row: Row): void {
    const checksum = toggle(this.total()?.checksum ?? emptyChecksum, row);
    this.#sql.run("UPDATE tally SET last_id = max(last_id, ?), checksum = ?", row.id, checksum);
  }
}
