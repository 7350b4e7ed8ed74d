import { createHash } from "node:crypto";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { type Entry, EntrySchema } from "@quorate/api/storage/v1/log";
import { SnapshotSchema } from "@quorate/api/storage/v1/snapshot";
import Sqlite from "better-sqlite3";
import type { ServiceProcess } from "../harness/index.ts";

function withDatabase({ name, dataDir }, use) {
  const database = new Sqlite(join(dataDir, name === "audit" ? "audit.db" : "raft/node.db"), { fileMustExist: true });
  try {
    return use(database);
  } finally {
    database.close();
  }
}

/** A running service locks its database, so this reads a copy, taken while the service is paused. */
function withCopy(service: ServiceProcess, use) {
  const dataDir = mkdtempSync(join(tmpdir(), "quorate-copy-"));
  service.pause();
  try {
    cpSync(service.dataDir, dataDir, { recursive: true });
    return withDatabase({ name: service.name, dataDir }, use);
  } finally {
    service.resume();
    rmSync(dataDir, { recursive: true });
  }
}

/** Of a node's or a sink's database. */
export function formatOf(service: ServiceProcess): number {
  return withCopy(service, (database) => database.pragma("user_version", { simple: true }));
}

/** The commands of the records that a sink has stored. */
export function auditedCommands(sink: ServiceProcess): string[] {
  return withCopy(sink, (database) => database.prepare("SELECT command FROM records").pluck().all());
}

/** In bytes: a node's largest log entry, and its largest chunk of a snapshot. */
export function largestRows(node: ServiceProcess): { entry: number; chunk: number } {
  const sql = "SELECT (SELECT max(length(data)) FROM entries) entry, (SELECT max(length(data)) FROM chunks) chunk";
  return withCopy(node, (database) => database.prepare(sql).get());
}

/** The size of a node's log entries after one index, up to and including another. */
export function logBytes(node: ServiceProcess, after: bigint, through: bigint): number {
  const sql = "SELECT count(*) count, total(length(data)) bytes FROM entries WHERE position > ? AND position <= ?";
  const { count, bytes } = withCopy(node, (database) => database.prepare(sql).get(after, through));
  if (count !== Number(through - after)) throw new Error(`${node.name} holds only ${count} of those entries`);
  return bytes;
}

/** Replaces the payload of the entry that holds `text` in a stopped node's log, and mends its checksum. */
export function editEntry(node: ServiceProcess, text: string, edit: (payload: Buffer) => Uint8Array): Entry {
  return withDatabase(node, (database) => {
    const row = database.prepare("SELECT * FROM entries WHERE instr(data, ?)").get(Buffer.from(text));
    const entry = fromBinary(EntrySchema, row.data);
    const data = toBinary(EntrySchema, { ...entry, data: edit(Buffer.from(entry.data)) });
    database
      .prepare("UPDATE entries SET data = ?, checksum = ? WHERE position = ?")
      .run(data, crc32(data), row.position);
    return entry;
  });
}

/** Replaces each chunk of a stopped node's newest snapshot, and mends its checksum. */
export function editSnapshot(node: ServiceProcess, edit: (chunk: Buffer) => Uint8Array): void {
  withDatabase(node, (database) => {
    const { id, description } = database.prepare("SELECT * FROM snapshots ORDER BY added DESC").get();
    const snapshot = { ...fromBinary(SnapshotSchema, description), id: "", checksum: "", bytes: 0n };
    const hash = createHash("sha256");
    for (const { number, data } of database
      .prepare("SELECT * FROM chunks WHERE snapshot = ? ORDER BY number")
      .all(id)) {
      const chunk = edit(data);
      database.prepare("UPDATE chunks SET data = ? WHERE snapshot = ? AND number = ?").run(chunk, id, number);
      hash.update(chunk);
      snapshot.bytes += BigInt(chunk.length);
    }
    const checksum = hash.update(toBinary(SnapshotSchema, snapshot)).digest("hex");
    const mended = toBinary(SnapshotSchema, { ...snapshot, id, checksum });
    database.prepare("UPDATE snapshots SET description = ? WHERE id = ?").run(mended, id);
  });
}
