import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, rmSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import Sqlite from "better-sqlite3";
import { explain, StorageError } from "./storage-error.ts";

export type Database = Sqlite.Database;

/** Every kind of data directory is listed here, so that each service can recognise another's. */
const stores = {
  node: { owner: "a node", file: "raft/node.db", applicationId: 0x51524e44 },
  audit: { owner: "an audit sink", file: "audit.db", applicationId: 0x51524155 },
} as const;

export interface Schema {
  readonly store: keyof typeof stores;
  /**
   * SQL scripts, one for each cluster version. A database's format is the number of them that it has run. Only
   * `raiseFormat` runs any but the first, so that older software can open the database until the cluster moves on.
   */
  readonly migrations: readonly string[];
}

/** Long enough for a process that was just killed to let go. */
const lockWaitMs = 500;
const walLimitBytes = 16 * 1024 * 1024;

export function databasePath(dataDir: string, schema: Schema): string {
  return join(dataDir, stores[schema.store].file);
}

/**
 * Opens a data directory for writing, creating it if need be. Commits are durable. No other
 * connection can open it until this one closes or its process dies. Throws a `StorageError`.
 *
 * The lock is a POSIX one: this process drops it if it opens and closes the file by any other means.
 */
export function openDatabase(dataDir: string, schema: Schema): Database {
  // Checked read-only first, because merely closing a writable connection rewrites the file.
  closeDatabase(readDatabase(dataDir, schema));
  const path = databasePath(dataDir, schema);
  let database: Database | undefined;
  try {
    makeDirectory(resolve(dirname(path)));
    database = new Sqlite(path, { timeout: lockWaitMs });
    database.pragma("locking_mode = EXCLUSIVE");
    database.pragma("journal_mode = WAL");
    database.pragma("synchronous = FULL");
    // On macOS a plain fsync leaves the data in the drive's cache.
    database.pragma("fullfsync = ON");
    database.pragma(`journal_size_limit = ${walLimitBytes}`);
    formatOf(database, path, schema);
    return initialize(database, schema);
  } catch (error) {
    database?.close();
    throw explain(error, path);
  }
}

/**
 * Opens a data directory and changes nothing in it, provided that `closeDatabase` closes it. It fails while a
 * writer has the directory, and keeps writers out. A directory with no database reads as an empty one.
 */
export function readDatabase(dataDir: string, schema: Schema): Database {
  for (const [store, { owner, file }] of Object.entries(stores)) {
    if (store !== schema.store && existsSync(join(dataDir, file))) {
      throw new StorageError(`${dataDir} is the data directory of ${owner}: give each process its own`);
    }
  }
  const path = databasePath(dataDir, schema);
  let database: Database | undefined;
  try {
    if (!statSync(path, { throwIfNoEntry: false })) return initialize(new Sqlite(":memory:"), schema);
    database = new Sqlite(path, { readonly: true, timeout: lockWaitMs });
    if (formatOf(database, path, schema) > 0) return database;
    closeDatabase(database);
    return initialize(new Sqlite(":memory:"), schema);
  } catch (error) {
    // Without the read lock, the files beside the database may be a writer's.
    const locked = error instanceof StorageError || (error as NodeJS.ErrnoException).code === "SQLITE_CORRUPT";
    if (database && locked) closeDatabase(database);
    else database?.close();
    throw explain(error, path);
  }
}

/** Call it inside the transaction that first stores something which needs this format. A lower one changes nothing. */
export function raiseFormat(database: Database, { migrations }: Schema, format: number): void {
  const current = Number(database.pragma("user_version", { simple: true }));
  if (format <= current) return;
  for (const script of migrations.slice(current, format)) database.exec(script);
  database.pragma(`user_version = ${format}`);
}

export function closeDatabase(database: Database): void {
  // A reader leaves these two behind. They go before it closes, while its lock still keeps writers out.
  if (database.readonly) {
    const wal = `${database.name}-wal`;
    rmSync(`${database.name}-shm`, { force: true });
    if (statSync(wal, { throwIfNoEntry: false })?.size === 0) rmSync(wal, { force: true });
  }
  database.close();
}

export function syncDirectory(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** A new directory survives a power failure only once its parent is synced. */
function makeDirectory(path: string): void {
  if (existsSync(path)) return;
  makeDirectory(dirname(path));
  mkdirSync(path, { recursive: true, mode: 0o700 });
  syncDirectory(dirname(path));
}

function formatOf(database: Database, path: string, { store, migrations }: Schema): number {
  const { owner, applicationId } = stores[store];
  const found = database.pragma("application_id", { simple: true });
  const format = database.pragma("user_version", { simple: true }) as number;
  if (found === 0 && !database.prepare("SELECT 1 FROM sqlite_schema").get()) return 0;
  if (found !== applicationId) throw new StorageError(`${path} is not the database of ${owner}`);
  if (format > migrations.length) {
    throw new StorageError(
      `${path} has format ${format}, and this version reads up to ${migrations.length}: run a newer Quorate`,
    );
  }
  return format;
}

function initialize(database: Database, schema: Schema): Database {
  // Writes even with nothing to do, which takes the lock and proves that the file can be written.
  database
    .transaction(() => {
      raiseFormat(database, schema, 1);
      database.pragma(`application_id = ${stores[schema.store].applicationId}`);
    })
    .exclusive();
  return database;
}
