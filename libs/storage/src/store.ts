import { existsSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { crc32 } from "node:zlib";
import { CommitCounter } from "./commit-counter.ts";
import type { Database } from "./database.ts";
import { closeDatabase, databasePath, openDatabase, raiseFormat, readDatabase, syncDirectory } from "./database.ts";
import type { RawStored, RawTransaction } from "./disk-protocol.ts";
import { nodeSchema, prepareStatements, type Row, type Statements } from "./node-schema.ts";
import { explain, StorageError } from "./storage-error.ts";
import { type Extent, hasLostData, type Tally } from "./tally.ts";

/**
 * A node's database, as bytes. It is open read-only until the first commit, so a start that is refused
 * (another member's directory, a bad peers file) leaves the directory exactly as it was.
 */
export class Store {
  readonly path: string;
  readonly #dataDir: string;
  readonly #counter: CommitCounter;
  #database: Database;
  #sql: Statements;
  #writable = false;
  #commits = 0;
  /** Until a new identity is stored, the evidence stays as it is. */
  #lostData = false;
  #failure: StorageError | undefined;

  constructor(dataDir: string) {
    this.path = databasePath(dataDir, nodeSchema);
    this.#dataDir = dataDir;
    this.#counter = new CommitCounter(this.path);
    this.#database = readDatabase(dataDir, nodeSchema);
    this.#sql = prepareStatements(this.#database);
  }

  load(): RawStored {
    const read = (name: string): Uint8Array | undefined => {
      const row = this.#sql.readState.get(name);
      return row && this.#checked(row, `its ${name}`);
    };
    const [identity, hardState, tally] = ["identity", "hard state", "tally"].map(read);
    if (!this.#writable) this.#audit(tally && JSON.parse(new TextDecoder().decode(tally)));
    return { identity, hardState, snapshots: this.#sql.readSnapshots.all(), lostData: this.#lostData };
  }

  readEntries(after: number): Uint8Array[] {
    const rows = this.#sql.readEntries.all(after);
    const reached = rows.at(-1)?.position ?? after;
    if (reached < this.#extent().lastIndex) throw this.#missing(reached + 1);
    return rows.map((row, offset) => {
      const expected = (rows[0]?.position ?? 0) + offset;
      if (row.position !== expected) throw this.#missing(expected);
      return this.#checked(row, `entry ${row.position}`);
    });
  }

  readChunk(snapshotId: string, number: number): Uint8Array | undefined {
    try {
      return this.#sql.readChunk.get(snapshotId, number)?.data;
    } catch (error) {
      // A damaged page spoils this snapshot only: an older one may still be usable.
      if ((error as NodeJS.ErrnoException).code === "SQLITE_CORRUPT") return undefined;
      throw error;
    }
  }

  /** They share one SQLite transaction, and so one sync. */
  commit(transactions: readonly RawTransaction[]): void {
    if (this.#failure) throw this.#failure;
    try {
      if (!this.#writable) this.#claim();
      this.#sql.begin.run();
      for (const transaction of transactions) {
        if (transaction.format) raiseFormat(this.#database, nodeSchema, transaction.format);
        this.#write(transaction);
      }
      if (transactions.some(({ identity }) => identity)) this.#lostData = false;
      if (!this.#lostData) this.#writeTally();
      this.#sql.commit.run();
      if (!this.#lostData) this.#counter.write(this.#commits);
    } catch (error) {
      // After a failed sync the kernel may have dropped the pages, and a later sync would still succeed.
      this.#failure = explain(error, this.path);
      if (this.#database.inTransaction) this.#database.exec("ROLLBACK");
      throw this.#failure;
    }
  }

  async copyAside(): Promise<string> {
    if (!this.#writable) this.commit([]);
    const directory = dirname(this.path);
    const partial = join(directory, "before-recovery.partial");
    for (const suffix of ["", "-journal", "-wal", "-shm"]) rmSync(partial + suffix, { force: true });
    // Page by page, so that a damaged database is copied too.
    await this.#database.backup(partial, { progress: () => 4096 });
    for (let number = 1; ; number++) {
      const copy = join(directory, `before-recovery-${number}.db`);
      if (existsSync(copy)) continue;
      renameSync(partial, copy);
      syncDirectory(directory);
      return copy;
    }
  }

  close(): void {
    this.#counter.close();
    if (this.#database.open) closeDatabase(this.#database);
  }

  #claim(): void {
    const seen = JSON.stringify(this.load());
    closeDatabase(this.#database);
    this.#database = openDatabase(this.#dataDir, nodeSchema);
    // The log is written and hardly ever read, so a page cache would only hold memory.
    this.#database.pragma("cache_size = -2000");
    this.#sql = prepareStatements(this.#database);
    if (JSON.stringify(this.load()) !== seen) {
      throw new StorageError(`${this.path} was changed by another process while this one started`);
    }
    this.#sql.dropStrayChunks.run();
    this.#writable = true;
  }

  #audit(tally: Tally | undefined): void {
    const counted = this.#counter.read();
    this.#commits = Math.max(counted, tally?.commits ?? 0);
    this.#lostData = hasLostData(tally, this.#extent(), counted);
  }

  #writeTally(): void {
    const tally = Buffer.from(JSON.stringify({ commits: ++this.#commits, ...this.#extent() } satisfies Tally));
    this.#sql.writeState.run("tally", tally, crc32(tally));
  }

  #extent(): Extent {
    return this.#sql.readExtent.get() as Extent;
  }

  #missing(index: number): StorageError {
    return new StorageError(`${this.path} is damaged: entry ${index} is missing`);
  }

  #write({ identity, hardState, chunk, dropSnapshots, addSnapshot, compactThrough, entries }: RawTransaction): void {
    const sql = this.#sql;
    if (identity) sql.writeState.run("identity", identity, crc32(identity));
    if (hardState) sql.writeState.run("hard state", hardState, crc32(hardState));
    if (chunk) sql.writeChunk.run(chunk.snapshotId, chunk.number, chunk.data);
    for (const id of dropSnapshots ?? []) {
      sql.dropSnapshot.run(id);
      sql.dropChunks.run(id);
    }
    if (addSnapshot) sql.addSnapshot.run(addSnapshot.id, addSnapshot.description);
    if (compactThrough !== undefined) sql.compact.run(Math.min(compactThrough, Number.MAX_SAFE_INTEGER));
    if (!entries) return;
    sql.truncate.run(entries.first);
    for (const [offset, data] of entries.encoded.entries()) sql.append.run(entries.first + offset, data, crc32(data));
  }

  #checked({ data, checksum }: Row, what: string): Uint8Array {
    if (crc32(data) !== checksum) throw new StorageError(`${this.path} is damaged: ${what} fails its checksum`);
    return data;
  }
}
