import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { create, toBinary } from "@bufbuild/protobuf";
import { IdentitySchema } from "@quorate/api/storage/v1/identity";
import { PayloadSchema } from "@quorate/api/storage/v1/log";
import { SnapshotSchema } from "@quorate/api/storage/v1/snapshot";
import Sqlite from "better-sqlite3";
import { build } from "esbuild";
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { closeDatabase, openDatabase, raiseFormat, readDatabase } from "./database.ts";
import { nodeSchema } from "./node-schema.ts";
import { openDisk } from "./sqlite-disk.ts";
import { describeDisk, entries } from "./testing/disk-conformance.ts";
import { fingerprint } from "./testing/fingerprint.ts";

const here = fileURLToPath(new URL(".", import.meta.url));
// Under node_modules, so that the bundles find better-sqlite3.
const bundles = mkdtempSync(join(here, "../node_modules/.bundles-"));
const worker = pathToFileURL(join(bundles, "disk-worker.mjs"));
let dir = "";
let file = "";

beforeAll(() =>
  build({
    entryPoints: [join(here, "disk-worker.ts"), join(here, "sqlite-disk.ts")],
    outdir: bundles,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    platform: "node",
    format: "esm",
    external: ["better-sqlite3"],
  }),
);
afterAll(() => rmSync(bundles, { recursive: true }));
beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), "quorate-disk-"));
  file = join(dir, "raft/node.db");
  return () => rmSync(dir, { recursive: true });
});

async function open(dataDir = dir) {
  const disk = await openDisk(dataDir, worker);
  onTestFinished(() => disk.close());
  return disk;
}

async function fill() {
  const disk = await open();
  await disk.commit({ hardState: { term: 1, vote: "a", commit: 0 }, entries: entries(1, 3) });
  await disk.close();
}

function tamper(sql) {
  new Sqlite(file).exec(sql).close();
}

/** Arguments for a process that runs some code with `disk` open. */
function script(code) {
  const opening = `import { openDisk } from "${pathToFileURL(join(bundles, "sqlite-disk.mjs"))}";
    const disk = await openDisk(${JSON.stringify(dir)}, new URL("${worker}"));`;
  writeFileSync(join(bundles, "script.mjs"), opening + code);
  return [join(bundles, "script.mjs")];
}

describeDisk("the SQLite disk", async () => {
  const disk = await open();
  return { disk, restart: () => disk.close().then(() => open()) };
});

describe("a data directory", () => {
  it("is not created until something is written", async () => {
    const disk = await open(join(dir, "new"));
    await disk.load();
    await disk.close();
    expect(readdirSync(dir)).toEqual([]);
  });

  it("is unchanged by reading", async () => {
    await fill();
    const before = fingerprint(dir);
    const disk = await open();
    expect(await disk.readEntries(0)).toHaveLength(3);
    await disk.close();
    expect(fingerprint(dir)).toEqual(before);
  });

  it("is locked by its writer until that is killed, and then reads back unchanged", async () => {
    const code = `await disk.commit({ hardState: { term: 7, vote: "", commit: 0 } }); console.log("written");`;
    const writer = spawn(process.execPath, script(code));
    onTestFinished(() => writer.kill("SIGKILL"));
    await once(writer.stdout, "data");
    const before = fingerprint(dir);
    await expect(open()).rejects.toThrow(/node\.db is in use by another process/);
    writer.kill("SIGKILL");
    await once(writer, "exit");
    const disk = await open();
    expect((await disk.load()).hardState.term).toBe(7);
    await disk.close();
    expect(fingerprint(dir)).toEqual(before);
  });

  it("goes to only one of two that both found it blank", async () => {
    const [first, second] = [await open(), await open()];
    await first.commit({ hardState: { term: 1, vote: "", commit: 0 } });
    await first.close();
    await expect(second.commit({ entries: entries(1, 1) })).rejects.toThrow(/changed by another process/);
  });

  it.each([
    ["a newer format", () => tamper("PRAGMA user_version = 99"), /has format 99.*run a newer Quorate/],
    ["another program's database", () => tamper("PRAGMA application_id = 5"), /is not the database of a node/],
    ["a file that is no database", () => writeFileSync(file, "x".repeat(5000)), /is damaged/],
    ["an audit sink's database", () => writeFileSync(join(dir, "audit.db"), ""), /directory of an audit sink/],
  ])("with %s is refused and unchanged", async (_, spoil, message) => {
    await fill();
    spoil();
    const before = fingerprint(dir);
    await expect(open()).rejects.toThrow(message);
    expect(fingerprint(dir)).toEqual(before);
  });

  it("under a plain file is refused", async () => {
    writeFileSync(join(dir, "file"), "");
    const attempt = open(join(dir, "file")).then((disk) => disk.commit({}));
    await expect(attempt).rejects.toThrow(/part of that path is not a directory/);
  });

  it("keeps its format when it is opened, and is migrated only with the transaction that asks for it", () => {
    const schema = {
      store: "audit",
      migrations: ["CREATE TABLE t (a); INSERT INTO t VALUES (1)", "ALTER TABLE t ADD b DEFAULT 2"],
    };
    const older = { ...schema, migrations: schema.migrations.slice(0, 1) };
    const database = openDatabase(dir, schema);
    const failing = database.transaction(() => {
      raiseFormat(database, schema, 2);
      throw new Error("the disk is full");
    });
    expect(failing).toThrow("full");
    closeDatabase(database);
    closeDatabase(openDatabase(dir, older));

    const again = openDatabase(dir, schema);
    again.transaction(() => raiseFormat(again, schema, 2))();
    expect(again.prepare("SELECT * FROM t").all()).toEqual([{ a: 1, b: 2 }]);
    closeDatabase(again);
    expect(() => readDatabase(dir, older)).toThrow("has format 2, and this version reads up to 1");
  });

  const entryAt = (clusterVersion) => {
    const kind = { case: "change", value: { roster: { clusterVersion } } };
    const configuration = { seats: [], voters: [], outgoing: [] };
    return { index: 1, term: 1, data: toBinary(PayloadSchema, create(PayloadSchema, { kind })), configuration };
  };
  it.each([
    ["an entry of version 1", { entries: [entryAt(0)] }, 1],
    ["the entry that raises the cluster version", { entries: [entryAt(2)] }, 2],
    ["a snapshot of version 1", { addSnapshot: create(SnapshotSchema, { id: "s", format: 1 }) }, 1],
    ["a snapshot of version 2", { addSnapshot: create(SnapshotSchema, { id: "s", format: 2 }) }, 2],
  ])("that has stored %s has the format which that needs", async (_, transaction, format) => {
    const disk = await open();
    await disk.commit(transaction);
    await disk.close();
    const database = readDatabase(dir, nodeSchema);
    expect(database.pragma("user_version", { simple: true })).toBe(format);
    closeDatabase(database);
  });

  it("stops growing when the log is compacted as it is written", async () => {
    const disk = await open();
    for (let index = 1; index <= 200; index++) {
      await disk.commit({ compactThrough: index - 4, entries: [{ index, term: 1, data: new Uint8Array(200_000) }] });
    }
    expect(statSync(file).size + statSync(`${file}-wal`).size).toBeLessThan(8_000_000);
  });

  it("is copied aside whole, never over an earlier copy, and stays locked", async () => {
    await fill();
    const disk = await open();
    const first = await disk.copyAside();
    await disk.commit({ compactThrough: 3 });
    expect(await disk.copyAside()).not.toBe(first);
    expect(spawnSync(process.execPath, script("await disk.close()")).stderr.toString()).toMatch(/is in use/);
    mkdirSync(join(dir, "copy/raft"), { recursive: true });
    copyFileSync(first, join(dir, "copy/raft/node.db"));
    expect(await (await open(join(dir, "copy"))).readEntries(0)).toHaveLength(3);
  });
});

describe("damage", () => {
  it.each([
    ["UPDATE entries SET data = x'080210011a020909' WHERE position = 2", /entry 2 fails its checksum/],
    ["DELETE FROM entries WHERE position = 2", /entry 2 is missing/],
  ])("to the log is an error: %s", async (sql, message) => {
    await fill();
    tamper(sql);
    await expect((await open()).readEntries(0)).rejects.toThrow(message);
  });

  it("to the vote is an error", async () => {
    await fill();
    tamper("UPDATE state SET data = CAST('{}' AS BLOB)");
    await expect((await open()).load()).rejects.toThrow(/hard state fails its checksum/);
  });

  it.each([
    ["the end of the log", "DELETE FROM entries WHERE position = 3"],
    ["the vote", "DELETE FROM state WHERE name = 'hard state'"],
    ["the tally", "DELETE FROM state WHERE name = 'tally'"],
  ])("that takes %s is lost data, until a new identity is stored", async (_, sql) => {
    await fill();
    tamper(sql);
    const lostAfter = async (transaction) => {
      const writer = await open();
      await writer.commit(transaction);
      await writer.close();
      const reader = await open();
      return (await reader.load().finally(() => reader.close())).lostData;
    };
    expect(await lostAfter({})).toBe(true);
    expect(await lostAfter({ identity: create(IdentitySchema, { name: "a" }) })).toBe(false);
  });

  it("to a snapshot's description leaves its ID", async () => {
    await fill();
    tamper("INSERT INTO snapshots (id, description) VALUES ('s', x'ffff')");
    expect((await (await open()).load()).snapshots).toMatchObject([{ id: "s", checksum: "" }]);
  });
});

it("fails every commit after a failed one, and keeps nothing of them", async () => {
  await fill();
  const code = `for (const size of [4_000_000, 1]) {
      const entries = [{ index: 4, term: 1, data: new Uint8Array(size) }];
      console.log(await disk.commit({ compactThrough: 3, entries }).catch((error) => error.name));
    }
    await disk.close();`;
  const limited = spawnSync("sh", ["-c", 'ulimit -f 1000 && exec "$@"', "sh", process.execPath, ...script(code)]);
  expect(limited.stdout.toString()).toBe("StorageError\nStorageError\n");
  expect((await (await open()).readEntries(0)).map(({ index }) => index)).toEqual([1, 2, 3]);
});
