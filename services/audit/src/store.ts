import type { Record } from "@quorate/api/v1/audit";
import { closeDatabase, type Database, explain, openDatabase, raiseFormat } from "@quorate/storage";
import { type Gap, sealedColumns, toRow } from "./row.ts";
import { schema, tallySchema } from "./schema.ts";
import { Sql } from "./sql.ts";
import { Tally } from "./tally.ts";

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

/** The database of one cluster's history. */
export class Store extends Sql {
  readonly tally = new Tally(this);
  readonly #database: Database;

  constructor(dataDir: string) {
    const database = openDatabase(dataDir, schema);
    super(database);
    this.#database = database;
    try {
      this.transaction(() => {
        this.run("INSERT INTO state (cursor) SELECT 0 WHERE NOT EXISTS (SELECT 1 FROM state)");
        database.exec(tallySchema);
        if (this.number("PRAGMA user_version") === 1n) this.tally.adopt();
      });
    } catch (error) {
      this.close();
      throw explain(error, database.name);
    }
  }

  get closed(): boolean {
    return !this.#database.open;
  }

  state(): State {
    return this.all<State>("SELECT * FROM state")[0] as State;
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

  /** Call it inside a transaction. */
  insert(record: Record, gap?: Gap): void {
    const row = toRow(record, this.lastId() + 1n, gap);
    this.run(insert, row);
    if (row.sequence === 0n) this.tally.add(row);
  }

  /** Empties the write-ahead log into the file, which can then be moved alone. Closing would not say if that failed. */
  checkpoint(): void {
    this.#database.pragma("wal_checkpoint(TRUNCATE)");
  }

  close(): void {
    closeDatabase(this.#database);
  }
}
