import { cpSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Health } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { eventually, testCluster } from "./harness/vitest.ts";
import { reason, untilHealth } from "./roster/support.ts";
import { assign, keysOf, logged, raftFile, recover, settle } from "./testing/recovery.ts";

const keys = Array.from({ length: 30 }, (_, count) => `key${count}`).sort();

/** Writes the keys, kills the node, and flips a bit in the first frame that those writes added. */
async function writeAndDamage(cluster, node, killed) {
  const wal = raftFile(node, "node.db-wal");
  const before = statSync(wal).size;
  await assign(cluster, keys);
  await Promise.all(killed.map((each) => each.kill()));
  const bytes = readFileSync(wal);
  bytes[before + 100] ^= 1;
  writeFileSync(wal, bytes);
}

it("a voter whose write-ahead log is damaged does not count, and every acknowledged write is kept", async () => {
  const cluster = await testCluster({ audit: false });
  const [n1, n2, n3] = ["n1", "n2", "n3"].map((name) => cluster.process(name));
  await settle(cluster);
  await n3.stop();
  await writeAndDamage(cluster, n2, [n1, n2]);

  await Promise.all([n2.start(), n3.start()]);
  const early = cluster.client.ownership.assignKey({ key: "early", home: "n1" }, { timeoutMs: 4000 });
  expect(await reason(early)).toBe("NO_LEADER");
  await logged(n2, /lost writes that it had synced.*member reseat n2/);
  await n1.start();
  await untilHealth(cluster, "n2", Health.DISK_LOST);
  expect(await keysOf(cluster)).toEqual(keys);

  await cluster.client.membership.reseatMember({ name: "n2" });
  await untilHealth(cluster, "n2", Health.HEALTHY);
  await n2.restart();
  await untilHealth(cluster, "n2", Health.HEALTHY);
});

it("a sole voter that has lost writes waits for a recovery, from which there is a way back", async () => {
  const cluster = await testCluster({ nodes: 1, audit: false });
  const n1 = cluster.process("n1");
  await assign(cluster, ["kept"]);
  await writeAndDamage(cluster, n1, [n1]);
  const report = await cluster.local.run(["recover", "inspect", "--data-dir", n1.dataDir]);
  expect([JSON.parse(report.stdout).disk, report.stderr]).toEqual(["", expect.stringContaining("lost writes")]);
  await n1.start();
  await eventually(async () => (await cluster.client.membership.getStatus({})).members[0].health === Health.DISK_LOST);
  await n1.stop();
  await recover(cluster, [n1]);
  expect(await keysOf(cluster)).toEqual(["kept"]);
  expect((await cluster.client.ownership.getKey({ key: "kept" })).ownership.epoch).toBeGreaterThan(31n);
});

it("going back to the copy from before a recovery is not taken for lost writes", async () => {
  const cluster = await testCluster({ nodes: 1, audit: false });
  const n1 = cluster.process("n1");
  const { diskId } = await cluster.member("n1");
  await n1.stop();
  const peers = join(cluster.dir, "peers.json");
  writeFileSync(peers, JSON.stringify([{ id: "n1", address: n1.address }]));
  await cluster.local.run(["recover", "apply", "--data-dir", n1.dataDir, "--peers", peers]);
  for (const name of readdirSync(raftFile(n1, ""))) if (name.startsWith("node.db")) rmSync(raftFile(n1, name));
  renameSync(raftFile(n1, "before-recovery-1.db"), raftFile(n1, "node.db"));
  await n1.start();
  expect(await cluster.member("n1")).toMatchObject({ health: Health.HEALTHY, diskId });
});

it("a voter at another address neither leads nor counts, and says what to run", async () => {
  const cluster = await testCluster({ audit: false });
  const { membership } = cluster.client;
  const [n1, n2, n3] = ["n1", "n2", "n3"].map((name) => cluster.process(name));
  // Its log is now the longer, so only it could win.
  await n2.kill();
  await assign(cluster, ["key"]);
  await n3.stop();
  await n1.kill();
  const moved = await cluster.startNode("n3");
  const remedy = `quorate member update n3 --address ${moved.address}`;

  await n2.start();
  await logged(moved, new RegExp(remedy));
  await eventually(async () => expect((await cluster.cli("status")).stdout).toContain(remedy));
  expect((await membership.getStatus({})).quorumLost).toBe(true);
  await n1.start();
  await assign(cluster, ["served"]);
  await eventually(async () => expect((await cluster.member("n3")).problem).toContain(remedy));
  expect(moved.logs.filter((line) => /new leader/.test(line))).toEqual([]);

  expect((await cluster.cli(...remedy.split(" ").slice(1))).status).toBe(0);
  await eventually(async () =>
    expect(await cluster.member("n3")).toMatchObject({ health: Health.HEALTHY, problem: "" }),
  );
});

it("a second process on a copy of a voter's disk does not lead, though it holds the longest log", async () => {
  const cluster = await testCluster({ audit: false });
  const [n1, n2, n3] = ["n1", "n2", "n3"].map((name) => cluster.process(name));
  await n2.kill();
  await assign(cluster, ["key"]);
  await n3.stop();
  await n1.kill();
  const dataDir = join(cluster.dir, "copy");
  cpSync(n3.dataDir, dataDir, { recursive: true });
  const copy = await cluster.startNode("n3", { dataDir });
  await n2.start();
  await logged(copy, /no peer reaches it/);
  await n3.start();
  expect((await cluster.status()).leader).toBe("n3");
  expect(await keysOf(cluster)).toEqual(["key"]);
  expect(copy.logs.filter((line) => /new leader/.test(line))).toEqual([]);
});
