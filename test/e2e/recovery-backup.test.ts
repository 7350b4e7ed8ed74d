import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fingerprint } from "@quorate/storage/testing/fingerprint";
import { describe, expect, it } from "vitest";
import { eventually, sharedCluster, testCluster } from "./harness/vitest.ts";
import { assign, expectAuditIntact, keysOf, peersOf, placePeers, recovered } from "./testing/recovery.ts";

it("a backup taken under load restores, twice, with epochs above all that were issued", async () => {
  const cluster = await testCluster();
  const { ownership } = cluster.client;
  const nodes = ["n1", "n2", "n3"].map((name) => cluster.process(name));
  const [file, peers] = ["backup", "peers.json"].map((name) => join(cluster.dir, name));
  const acknowledged = [];
  let highest = 0n;
  let writing = true;
  const writers = Array.from({ length: 8 }, async (_, writer) => {
    for (let count = 0; writing; count++) {
      const { key, epoch } = (await ownership.assignKey({ key: `${writer}/${count}`, home: "n1" })).ownership;
      acknowledged.push(key);
      if (epoch > highest) highest = epoch;
    }
  });
  await eventually(() => acknowledged.length > 200);
  const before = [...acknowledged];
  const saved = await cluster.json("backup", file);
  await eventually(() => acknowledged.length > saved.json.keys);
  writing = false;
  await Promise.all(writers);

  writeFileSync(peers, peersOf(nodes.slice(0, 2)));
  for (const round of [1, 2]) {
    const { revision } = await ownership.listKeys({});
    await Promise.all(nodes.map((node) => node.wipe()));
    const restored = await cluster.json(
      "restore",
      file,
      "--data-dir",
      nodes[1].dataDir,
      "--name",
      "n2",
      "--peers",
      peers,
    );
    expect(restored.json).toMatchObject({ checksum: saved.json.checksum });
    placePeers(nodes[0], readFileSync(peers));
    await Promise.all(nodes.slice(0, 2).map((node) => node.start()));
    await recovered(cluster, nodes.slice(0, 2));

    const keys = new Set(await keysOf(cluster));
    expect([keys.size, before.filter((key) => !keys.has(key))]).toEqual([saved.json.keys, []]);
    const { epoch } = (await ownership.advanceKey({ key: before[0] })).ownership;
    expect(epoch).toBeGreaterThan(highest);
    highest = epoch;
    const watch = ownership.watch({ afterRevision: revision })[Symbol.asyncIterator]();
    // The first message of a watch only says where it starts.
    await expect(watch.next().then(() => watch.next())).rejects.toMatchObject({ reason: "REVISION_COMPACTED" });
    // The second restore leaves the first one's record behind.
    const { lostRecords } = await expectAuditIntact(cluster);
    expect(lostRecords.filter(({ command }) => command === "recover")).toHaveLength(round - 1);
  }
}, 240_000);

describe("a backup file", () => {
  const shared = sharedCluster({ nodes: 1, audit: false });
  const path = (name) => join(shared().dir, name);

  async function backup() {
    await assign(shared(), ["key"]);
    expect((await shared().cli("backup", path("backup"))).stdout).toMatch(/with 1 key\./);
    return readFileSync(path("backup"));
  }

  function restore(bytes, dataDir = path("new")) {
    writeFileSync(path("given"), bytes);
    writeFileSync(path("peers.json"), '[{"id": "n1", "address": "h:1"}]');
    return shared().cli("restore", path("given"), "--data-dir", dataDir, "--name", "n1", "--peers", path("peers.json"));
  }

  it("that is damaged, foreign or newer is refused, and nothing is created", async () => {
    const good = await backup();
    for (const [bytes, message] of [
      [good.subarray(0, -5), /damaged or cut short/],
      [Buffer.from(good).fill("K", good.indexOf("key"), good.indexOf("key") + 1), /damaged or cut short/],
      [Buffer.from(good).fill(9, 2, 3), /has format 9/],
      ["some other file", /not a Quorate backup/],
      ["", /not a Quorate backup/],
    ]) {
      expect(await restore(bytes)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
    }
    expect(existsSync(path("new"))).toBe(false);
  });

  it("is not restored over a node's data", async () => {
    const good = await backup();
    const node = shared().process("n1");
    await node.stop();
    const before = fingerprint(node.dataDir);
    expect((await restore(good, node.dataDir)).stderr).toMatch(/not empty: restore into a new one$/m);
    expect(fingerprint(node.dataDir)).toEqual(before);
    await node.start();
  });

  it("is left as it was when a later backup fails", async () => {
    const good = await backup();
    await shared().process("n1").stop();
    expect((await shared().cli("backup", path("backup"), "--timeout", "500ms")).status).toBe(1);
    expect([readFileSync(path("backup")), existsSync(path("backup.partial"))]).toEqual([good, false]);
    await shared().process("n1").start();
  });

  it("cannot go in a directory that is missing", async () => {
    expect((await shared().cli("backup", path("missing/backup"))).stderr).toMatch(/cannot write .*no such file/);
  });
});
