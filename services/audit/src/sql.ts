import type { Database } from "@quorate/storage";
import type { Statement } from "better-sqlite3";
import type { Row } from "./row.ts";

/** Runs statements on the sink's database. Integers are bigints throughout. */
export class Sql {
  readonly #database: Database;
  readonly #statements = new Map<string, Statement>();

  constructor(database: Database) {
    this.#database = database.defaultSafeIntegers();
  }

  all<T>(sql: string, ...values: unknown[]): T[] {
    return this.#prepare(sql).all(...values) as T[];
  }

  /** `clauses` is what follows `SELECT * FROM records`. */
  rows(clauses: string, ...values: unknown[]): Row[] {
    return this.all(`SELECT * FROM records ${clauses}`, ...values);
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
