import type { Statement } from "better-sqlite3";
import type { Database, Schema } from "./database.ts";
import type { RawSnapshot } from "./disk-protocol.ts";
import type { Extent } from "./tally.ts";

export const nodeSchema: Schema = {
  store: "node",
  migrations: [
    `CREATE TABLE state (name TEXT PRIMARY KEY, data BLOB NOT NULL, checksum INTEGER NOT NULL) STRICT;
     CREATE TABLE entries (position INTEGER PRIMARY KEY, data BLOB NOT NULL, checksum INTEGER NOT NULL) STRICT;
     CREATE TABLE snapshots (added INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, description BLOB NOT NULL) STRICT;
     CREATE TABLE chunks (
       snapshot TEXT NOT NULL, number INTEGER NOT NULL, data BLOB NOT NULL, PRIMARY KEY (snapshot, number)
     ) STRICT;`,
    "-- The tables stay. Entries and snapshots may now be of cluster version 2.",
  ],
};

export interface Row {
  readonly data: Uint8Array;
  readonly checksum: number;
}

const writes = {
  begin: "BEGIN",
  commit: "COMMIT",
  writeState: `INSERT INTO state VALUES (?, ?, ?) ON CONFLICT DO UPDATE
               SET data = excluded.data, checksum = excluded.checksum WHERE data != excluded.data`,
  append: "INSERT INTO entries VALUES (?, ?, ?)",
  truncate: "DELETE FROM entries WHERE position >= ?",
  compact: "DELETE FROM entries WHERE position <= ?",
  writeChunk: "INSERT OR REPLACE INTO chunks VALUES (?, ?, ?)",
  dropChunks: "DELETE FROM chunks WHERE snapshot = ?",
  dropStrayChunks: "DELETE FROM chunks WHERE snapshot NOT IN (SELECT id FROM snapshots)",
  addSnapshot: "INSERT OR REPLACE INTO snapshots (id, description) VALUES (?, ?)",
  dropSnapshot: "DELETE FROM snapshots WHERE id = ?",
};

type Writes = Record<keyof typeof writes, Statement>;

export interface Statements extends Writes {
  readonly readState: Statement<[string], Row>;
  readonly readEntries: Statement<[number], Row & { position: number }>;
  readonly readExtent: Statement<[], Extent>;
  readonly readSnapshots: Statement<[], RawSnapshot>;
  readonly readChunk: Statement<[string, number], { data: Uint8Array }>;
}

export function prepareStatements(database: Database): Statements {
  return {
    ...(Object.fromEntries(Object.entries(writes).map(([name, sql]) => [name, database.prepare(sql)])) as Writes),
    readState: database.prepare("SELECT data, checksum FROM state WHERE name = ?"),
    readEntries: database.prepare("SELECT * FROM entries WHERE position > ? ORDER BY position"),
    readExtent: database.prepare(`SELECT coalesce((SELECT max(position) FROM entries), 0) AS lastIndex,
      coalesce((SELECT checksum FROM state WHERE name = 'identity'), 0) AS identity,
      coalesce((SELECT checksum FROM state WHERE name = 'hard state'), 0) AS hardState`),
    readSnapshots: database.prepare("SELECT id, description FROM snapshots ORDER BY added DESC"),
    readChunk: database.prepare("SELECT data FROM chunks WHERE snapshot = ? AND number = ?"),
  };
}
