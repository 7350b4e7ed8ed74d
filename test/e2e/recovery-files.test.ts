import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fingerprint } from "@quorate/storage/testing/fingerprint";
import Sqlite from "better-sqlite3";
import { beforeAll, beforeEach, describe, expect, it } from "vitest";
import { eventually, quorate, sharedCluster } from "./harness/vitest.ts";
import { expectAuditIntact, keysOf, logged, peersOf, placePeers, raftFile, recovered } from "./testing/recovery.ts";

// Every test starts from a copy of one killed node's directory, which has two snapshots and a log.
const shared = sharedCluster({ nodes: 1, nodeArgs: ["--snapshot-log-bytes", "4000"] });
const node = () => shared().process("n1");
const original = () => join(shared().dir, "original");
const keys = [];

beforeAll(async () => {
  const snapshots = () => node().logs.filter((line) => line.includes("took a snapshot")).length;
  while (snapshots() < 2) {
    keys.push(`key-${keys.length}`.padEnd(100, "-"));
    await shared().client.ownership.assignKey({ key: keys.at(-1), home: "n1" });
  }
  keys.sort();
  await node().kill();
  cpSync(node().dataDir, original(), { recursive: true });
});

beforeEach(async () => {
  await node().wipe();
  node().logs.length = 0;
  cpSync(original(), node().dataDir, { recursive: true });
});

async function expectRecoveredOnce() {
  await recovered(shared(), [node()]);
  expect(await keysOf(shared())).toEqual(keys);
  // The sink has seen the other tests' generations.
  await shared().sink.wipe();
  await shared().sink.start();
  await expectAuditIntact(shared());
}

async function expectRefusedStart(message) {
  const before = fingerprint(node().dataDir);
  const { status, stderr } = await quorate(node().spec.args);
  expect([status, stderr.trimEnd().split("\n")]).toEqual([1, [expect.stringMatching(message)]]);
  expect(fingerprint(node().dataDir)).toEqual(before);
}

function apply(text, ...flags) {
  const file = join(shared().dir, "typed.json");
  writeFileSync(file, text);
  return quorate(["recover", "apply", "--data-dir", node().dataDir, "--peers", file, ...flags]);
}

describe("a peers file typed by hand", () => {
  const clean = '[{"id": "n1", "address": "h:1"}, {"id": "2", "address": "h:2", "non_voter": true}]';
  const typed = '[\r\n {"address": "h:1", "id": " N1 "},\r\n {"non_voter": true, "id": 2, "address": "h:2"}\r\n]\r\n';

  const manyPeers = (length) =>
    JSON.stringify(Array.from({ length }, (_, at) => ({ id: `n${at + 1}`, address: `h:${at + 1}` })));

  it("means the same with a byte order mark, CRLF, any key order, capitals, spaces or a numeric ID", async () => {
    const before = fingerprint(node().dataDir);
    const expected = await apply(clean, "--dry-run", "--json");
    expect(JSON.parse(expected.stdout)).toMatchObject({ keys: keys.length, peers: [{ id: "n1" }, { id: "2" }] });
    for (const text of [typed, `\uFEFF${typed}`, Buffer.from(`\uFEFF${typed}`, "utf16le")]) {
      expect(await apply(text, "--dry-run", "--json")).toEqual(expected);
    }
    expect(fingerprint(node().dataDir)).toEqual(before);
  });

  it("is read the same way at a start", async () => {
    placePeers(node(), Buffer.from(`\uFEFF[{"address": "${node().address}",\r\n"id": " N1"}]\r\n`, "utf16le"));
    await node().start();
    await expectRecoveredOnce();
  });

  it.each([
    ['[{"id": "n1", "address": "h:1"},\n]', /peers\.json, line 2.*trailing comma/],
    ['["h:1", "h:2"]', /peers\.json, line 1, entry 1.*expected \[\{"id"/],
    ['[{"id": "n1", "address": "h:1", "non_voter": "true"}]', /peers\.json.*entry 1.*without quotes/],
    ['[{"id": "n1", "address": "h:1", "nonvoter": true}]', /peers\.json.*entry 1.*unknown field "nonvoter"/],
    ['[{"id": "n1", "address": "h"}]', /peers\.json.*entry 1.*port is missing/],
    ['[{"id": "n1", "address": "http://h:1"}]', /peers\.json.*entry 1.*no URL scheme/],
    ['[{"id": "n1", "address": "h:1", "non_voter": true}]', /peers\.json lists no voter/],
    ['[{"id": "", "address": "h:1"}]', /peers\.json.*entry 1.*name/],
    ['[{"id": "n1", "address": "h:1"}, {"id": "N1", "address": "h:2"}]', /entry 2.*n1 is listed twice/],
    ['[{"id": "n1", "address": "h:1"}, {"id": "n2", "address": "H:1"}]', /entry 2.*n1 has the same address/],
    [manyPeers(10), /peers\.json lists 10 voters: the limit is 9/],
    [manyPeers(65), /peers\.json lists more than 64 members/],
    ["", /peers\.json is empty/],
    ['[{"id": "node1", "address": "h:1"}]', /peers\.json lists node1, but this node is n1/],
    [" ".repeat(1024 * 1024 + 1), /peers\.json is larger than the limit/],
  ])("is refused with file, place and cause, and changes nothing (%#)", async (text, message) => {
    placePeers(node(), text);
    await expectRefusedStart(message);
  });

  it("creates no database in a blank directory if it is wrong", async () => {
    await node().wipe();
    placePeers(node(), "[");
    await expectRefusedStart(/peers\.json/);
    expect(readdirSync(join(node().dataDir, "raft"))).toEqual(["peers.json"]);
  });
});

describe("damaged snapshots", () => {
  function damage(newest) {
    const chosen = `SELECT id FROM snapshots ORDER BY added DESC LIMIT ${newest}`;
    const database = new Sqlite(raftFile(node(), "node.db"));
    database.exec(`UPDATE chunks SET data = substr(data, 2) WHERE number = 0 AND snapshot IN (${chosen})`).close();
    placePeers(node(), peersOf([node()]));
  }

  it("fall back to the older one", async () => {
    damage(1);
    await node().start();
    await logged(node(), /a snapshot is damaged/);
    await expectRecoveredOnce();
  });

  it("leave nothing usable if the log does not continue from the intact one", async () => {
    damage(1);
    const database = new Sqlite(raftFile(node(), "node.db"));
    database.exec("DELETE FROM entries WHERE position = (SELECT min(position) FROM entries)").close();
    await expectRefusedStart(/no snapshot is usable/);
  });

  it("stop the node and change nothing if none is usable", async () => {
    damage(99);
    await expectRefusedStart(/no snapshot is usable/);
  });
});

describe("an interrupted recovery", () => {
  it("completes once, after a kill at each step", async () => {
    placePeers(node(), peersOf([node()]));
    for (const step of [/reading the newest/, /copied the database/, /rebuilt from/, /founding/, /entered the new/]) {
      const run = quorate(node().spec.args);
      // A kill can come late, after the later steps too.
      const reached = () => [step, /new leader/].some((pattern) => pattern.test(run.output.stdout));
      run.child.stdout.on("data", () => reached() && run.child.kill("SIGKILL"));
      expect((await run).status).toBeNull();
    }
    await node().start();
    await expectRecoveredOnce();
  });

  it("completes once if the rebuild was done and the file not yet renamed", async () => {
    expect((await apply(peersOf([node()]))).status).toBe(0);
    renameSync(raftFile(node(), "peers.info"), raftFile(node(), "peers.json"));
    await node().start();
    await expectRecoveredOnce();
    expect(existsSync(raftFile(node(), "before-recovery-2.db"))).toBe(false);
  });

  it("can be undone from the copy", async () => {
    const inspect = async () => (await quorate(["recover", "inspect", "--data-dir", node().dataDir])).stdout;
    const before = await inspect();
    await apply(peersOf([node()]));
    expect(JSON.parse(await inspect()).standing).toBe("recovering");
    for (const name of readdirSync(raftFile(node(), "")))
      if (name.startsWith("node.db")) rmSync(raftFile(node(), name));
    renameSync(raftFile(node(), "before-recovery-1.db"), raftFile(node(), "node.db"));
    expect(await inspect()).toBe(before);
  });
});

describe("the offline commands", () => {
  it("inspect without changing anything", async () => {
    const before = fingerprint(node().dataDir);
    const { stdout } = await quorate(["recover", "inspect", "--data-dir", node().dataDir]);
    expect(JSON.parse(stdout)).toMatchObject({ name: "n1", voterSets: [["n1"]], members: [{ keys: keys.length }] });
    expect(fingerprint(node().dataDir)).toEqual(before);
  });

  it("refuse a directory that holds no node, and create nothing there", async () => {
    await node().wipe();
    expect((await apply(peersOf([node()]))).stderr).toMatch(/does not exist/);
    mkdirSync(node().dataDir);
    expect((await quorate(["recover", "inspect", "--data-dir", node().dataDir])).stderr).toMatch(/holds no node's/);
    expect(readdirSync(node().dataDir)).toEqual([]);
  });

  it("refuse to leave another peers.json waiting", async () => {
    placePeers(node(), '[{"id": "n1", "address": "other:1"}]');
    expect(await apply(peersOf([node()]))).toMatchObject({ status: 1, stderr: expect.stringMatching(/other peers/) });
  });

  // Last, because the authority will refuse any lower generation from here on.
  it("keep epochs above --min-epoch, and refuse a running node", async () => {
    const floor = 2n ** 61n;
    expect((await apply(peersOf([node()]), "--min-epoch", String(floor))).status).toBe(0);
    await node().start();
    await expectRecoveredOnce();
    const { ownership } = await eventually(() => shared().client.ownership.advanceKey({ key: keys[0] }));
    expect(ownership.epoch).toBeGreaterThan(floor);
    expect((await apply(peersOf([node()]))).stderr).toMatch(/in use by another process/);
  });
});
