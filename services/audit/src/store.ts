import type { Record } from "@quorate/api/v1/audit";
import { closeDatabase, type Database, openDatabase, raiseFormat } from "@quorate/storage";
import type { Statement } from "better-sqlite3";
import { type Gap, type Row, sealedColumns, toRow } from "./row.ts";
import { schema } from "./schema.ts";

export interface State {
  /** Tells this database from one that replaces it. */
  readonly store_id: string;
  readonly cluster_id: string;
  /** The highest seen. */
  readonly generation: bigint;
  /**
   * The last sequence number read. It is never worked out from the rows: if it were, a tail that somebody cut
   * off would be fetched again, and nobody would learn of it.
   */
  readonly cursor: bigint;
  readonly addresses: string;
  readonly lost_count: bigint;
  /** What was wrong with the chain before a recovery had it read again. */
  readonly damaged_sequence: bigint;
  readonly damage: string;
}

const columns = [...sealedColumns, "seal"];
const insert = `INSERT INTO records (${columns.join()}) VALUES (${columns.map((name) => `@${name}`).join()})`;

/** The sink's database. Integers are bigints throughout. */
export class Store {
  readonly #database: Database;
  readonly #statements = new Map<string, Statement>();

  constructor(dataDir: string) {
    this.#database = openDatabase(dataDir, schema).defaultSafeIntegers();
    this.run("INSERT INTO state (cursor) SELECT 0 WHERE NOT EXISTS (SELECT 1 FROM state)");
  }

  state(): State {
    return this.#prepare("SELECT * FROM state").get() as State;
  }

  setState(changes: Partial<State>): void {
    const assignments = Object.keys(changes).map((name) => `${name} = @${name}`);
    this.run(`UPDATE state SET ${assignments.join()}`, changes);
  }

  /** From then on, a sink that cannot follow this cluster version refuses the database. */
  followVersion(clusterVersion: number): void {
    this.transaction(() => raiseFormat(this.#database, schema, clusterVersion));
  }

  lastId(): bigint {
    return this.number("SELECT max(id) FROM records");
  }

  insert(record: Record, gap?: Gap): void {
    this.run(insert, toRow(record, this.lastId() + 1n, gap));
  }

  /** `clauses` is what follows `SELECT * FROM records`. */
  rows(clauses: string, ...values: unknown[]): Row[] {
    return this.#prepare(`SELECT * FROM records ${clauses}`).all(...values) as Row[];
  }

  /** The one value of a query, or 0 if it has none. */
  number(sql: string, ...values: unknown[]): bigint {
    const statement = this.#prepare(sql).pluck();
    return (statement.get(...values) as bigint | null | undefined) ?? 0n;
  }

  /** Returns how many rows changed. */
  run(sql: string, ...values: unknown[]): number {
    return this.#prepare(sql).run(...values).changes;
  }

  transaction<T>(work: () => T): T {
    return this.#database.transaction(work)();
  }

  close(): void {
    closeDatabase(this.#database);
  }

  /** No SQL here holds a value, so the set of statements is finite. */
  #prepare(sql: string): Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#database.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}
