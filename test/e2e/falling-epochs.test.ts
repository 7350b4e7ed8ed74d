import { renameSync } from "node:fs";
import { join } from "node:path";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { expect, it } from "vitest";
import { eventually, testCluster } from "./harness/vitest.ts";
import { reason, refusal } from "./roster/support.ts";
import { expectAuditIntact, recover, recovered, restore, settle } from "./testing/recovery.ts";

const epochOf = async (call) => (await call).ownership.epoch;

it.each([
  ["the authority", { audit: false }],
  ["the sink", {}],
])("bootstrap after every disk is wiped is refused while %s knows the cluster", async (_, options) => {
  const cluster = await testCluster({ nodes: 1, ...options });
  const { membership, ownership } = cluster.client;
  const { clusterId } = await cluster.status();
  const old = await epochOf(ownership.assignKey({ key: "key", home: "n1" }));
  if (options.audit !== false) await cluster.client.audit.verifyChain({});
  await cluster.process("n1").wipe();
  await cluster.process("n1").start();
  if (options.audit !== false) await Promise.all([cluster.authority.restart(), cluster.sink.restart()]);

  const refused = await cluster.cli("bootstrap");
  expect([refused.status, refused.stderr]).toEqual([1, expect.stringMatching(`CLUSTER_LOST.*${clusterId}.*restore`)]);
  expect(await reason(membership.bootstrap({ dryRun: true }))).toBe("CLUSTER_LOST");
  expect((await cluster.cli("bootstrap", "--new-cluster")).status).toBe(0);
  expect(await epochOf(ownership.assignKey({ key: "key", home: "n1" }))).toBeGreaterThan(old);
  const lease = { name: "job", holder: "h", ttl: durationFromMs(5000) };
  expect(await reason(ownership.acquireLease(lease))).toBe("LEASE_HELD");
  await ownership.resumeLeases({});
  await ownership.acquireLease(lease);

  const founded = await cluster.status();
  await cluster.process("n1").restart();
  expect((await cluster.cli("bootstrap", "--new-cluster")).status).toBe(0);
  expect(await cluster.status()).toMatchObject({ clusterId: founded.clusterId, generation: founded.generation });
});

it("a restore gives each key an epoch above the one that a client holds, and a whole recovery keeps it", async () => {
  const cluster = await testCluster({ audit: false });
  const { ownership } = cluster.client;
  const [n1, n2, n3] = ["n1", "n2", "n3"].map((name) => cluster.process(name));
  await ownership.assignKey({ key: "key", home: "n1" });
  await cluster.cli("backup", join(cluster.dir, "backup"));
  const held = await epochOf(ownership.transferKey({ key: "key", home: "n2" }));
  await settle(cluster);

  await Promise.all([n1.stop(), n2.stop(), n3.wipe()]);
  await recover(cluster, [n1, n2]);
  expect(await epochOf(ownership.getKey({ key: "key" }))).toBe(held);

  await n2.wipe();
  await restore(cluster, n1);
  await recovered(cluster, [n1]);
  const { ownership: restored } = await ownership.getKey({ key: "key" });
  expect([restored.home, restored.epoch > held]).toEqual(["n1", true]);
});

it("a restore below one that had its clock 200 days ahead is refused, with the --min-epoch that mends it", async () => {
  const cluster = await testCluster({ nodes: 1 });
  const n1 = cluster.process("n1");
  const read = () => epochOf(cluster.local.connect(cluster.urls).ownership.getKey({ key: "key" }));
  await cluster.client.ownership.assignKey({ key: "key", home: "n1" });
  await cluster.cli("backup", join(cluster.dir, "backup"));

  const { env } = n1.spec;
  const ahead = "const{now}=Date;Date.now=()=>now()+200*864e5";
  n1.spec.env = { ...env, NODE_OPTIONS: `--import=data:text/javascript,${ahead}` };
  await restore(cluster, n1);
  const { generation } = await recovered(cluster, [n1]);
  expect(generation).toBeGreaterThan(BigInt(Date.now() + 199 * 864e5) * 1000n);
  const held = await read();
  await cluster.client.audit.verifyChain({});

  n1.spec.env = env;
  await n1.stop();
  const inPlace = ["--data-dir", n1.dataDir, "--name", "n1", "--peers", join(cluster.dir, "peers.json")];
  const { stderr } = await cluster.cli("restore", join(cluster.dir, "backup"), ...inPlace);
  expect(BigInt(/not empty.*--min-epoch (\d+)/.exec(stderr)[1])).toBeGreaterThan(held);
  await restore(cluster, n1);
  const lost = () => eventually(async () => ((await reason(read())) === "CLUSTER_LOST" ? refusal(read()) : false));
  await lost();
  // Now only the sink knows.
  await cluster.authority.restart();
  const [, minEpoch] = /--min-epoch (\d+)/.exec((await refusal(read())).message);
  const remedy = expect.stringContaining(`--min-epoch ${minEpoch}`);
  expect(await cluster.cli("audit", "verify")).toMatchObject({ status: 1, stdout: remedy });
  expect((await cluster.json("audit", "verify")).json).toMatchObject({ intact: false, minEpoch });
  for (const command of [["status"], ["audit", "list"]]) expect((await cluster.cli(...command)).stderr).toEqual(remedy);

  await restore(cluster, n1, "--min-epoch", minEpoch);
  expect(await eventually(read)).toBeGreaterThan(held);
  const { recoveries } = await expectAuditIntact(cluster);
  expect(recoveries[0].generation).toBeGreaterThanOrEqual(BigInt(minEpoch));
});

it("status says how to reach a backup that is restored on one node over another cluster", async () => {
  const cluster = await testCluster({ nodes: 2, audit: false });
  const nodes = ["n1", "n2"].map((name) => cluster.process(name));
  const { clusterId } = await cluster.status();
  await cluster.cli("backup", join(cluster.dir, "backup"));
  await Promise.all(nodes.map((node) => node.wipe()));
  await Promise.all(nodes.map((node) => node.start()));
  expect((await cluster.cli("bootstrap", "--new-cluster")).status).toBe(0);

  await nodes[1].wipe();
  await restore(cluster, nodes[0]);
  const warning = await eventually(async () => /another cluster.*/.exec((await cluster.cli("status")).stdout) ?? false);
  expect(warning[0]).toMatch(/higher generation.*restart this authority/);
  await cluster.authority.restart();
  expect((await recovered(cluster, [nodes[0]])).clusterId).toBe(clusterId);
});

it("a recovered cluster is not served beside a sink that follows a later one, until it has its own sink", async () => {
  const cluster = await testCluster({ nodes: 1 });
  const n1 = cluster.process("n1");
  await cluster.cli("backup", join(cluster.dir, "backup"));
  await restore(cluster, n1);
  const { clusterId } = await recovered(cluster, [n1]);
  await n1.stop();
  renameSync(n1.dataDir, join(cluster.dir, "recovered"));
  await n1.start();
  expect((await cluster.cli("bootstrap", "--new-cluster")).status).toBe(0);
  await expectAuditIntact(cluster, 0);

  await n1.wipe();
  renameSync(join(cluster.dir, "recovered"), n1.dataDir);
  await Promise.all([n1.start(), cluster.authority.restart()]);
  await eventually(async () => /CLUSTER_LOST.*with another sink/.test((await cluster.cli("status")).stderr));
  await cluster.sink.wipe();
  await Promise.all([cluster.sink.start(), cluster.authority.restart()]);
  await eventually(async () => (await cluster.json("status")).json.clusterId === clusterId);
});
