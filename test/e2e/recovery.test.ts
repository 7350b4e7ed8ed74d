import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { Health, Role } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { eventually, quorate, testCluster } from "./harness/vitest.ts";
import {
  assign,
  expectAuditIntact,
  keysOf,
  logged,
  peersOf,
  placePeers,
  raftFile,
  recover,
  recovered,
  repoint,
  settle,
} from "./testing/recovery.ts";

const nodesOf = (cluster, count) => Array.from({ length: count }, (_, index) => cluster.process(`n${index + 1}`));
/** Long enough for a leader whose followers are frozen to take a few more entries before it steps down. */
const patient = ["--election-timeout", "2s"];

/** Leaves entries in the leader's log that nobody else has, and every node dead. Returns the leader. */
async function strandEntries(cluster, nodes, keys) {
  await settle(cluster);
  const leader = await cluster.leader();
  for (const node of nodes) if (node !== leader) node.pause();
  const ownership = cluster.raw(OwnershipService);
  const assignments = keys.map((key) =>
    ownership.assignKey({ key, home: "n1", idempotencyKey: key }, { timeoutMs: 2000 }),
  );
  await Promise.all(assignments.map((assignment) => expect(assignment).rejects.toThrow()));
  await Promise.all(nodes.map((node) => node.kill()));
  return leader;
}

it("one survivor of three recovers alone, restarts normally, and grows back", async () => {
  const cluster = await testCluster({ zones: ["east", "west", "south"], policy: { targetVoters: 3 } });
  const [n1, n2, n3] = nodesOf(cluster, 3);
  await assign(cluster, ["a", "b"]);
  const lease = { name: "job", holder: "old", ttl: { seconds: 200n } };
  const { epoch } = (await cluster.client.ownership.acquireLease(lease)).lease;
  await settle(cluster);
  const history = (await cluster.client.audit.listRecords({ filter: { result: "committed" } })).records;
  await Promise.all([n2.wipe(), n3.wipe()]);

  await eventually(async () => /quorum.*lost.*docs\/recovery\.md/is.test((await cluster.cli("status")).stdout));
  const removal = await cluster.json("member", "remove", "n2", "--below-target", "--timeout", "1s");
  expect([removal.status, removal.json.reason]).toEqual([1, "NO_LEADER"]);

  await n1.stop();
  const status = await recover(cluster, [n1]);
  expect(status).toMatchObject({ members: [{ name: "n1", zone: "east" }], policy: { targetVoters: 3 } });
  expect(["peers.json", "peers.info", "before-recovery-1.db"].filter((name) => existsSync(raftFile(n1, name)))).toEqual(
    ["peers.info", "before-recovery-1.db"],
  );
  await n1.restart();
  expect((await cluster.status()).generation).toBe(status.generation);
  expect(await keysOf(cluster)).toEqual(["a", "b"]);

  await expect(cluster.client.ownership.renewLease({ name: "job", epoch })).rejects.toThrow();
  await expect(cluster.client.ownership.acquireLease(lease)).rejects.toMatchObject({ reason: "LEASE_HELD" });
  expect((await cluster.cli("lease", "resume")).status).toBe(0);
  expect((await cluster.client.ownership.acquireLease(lease)).lease.epoch).toBeGreaterThan(status.generation);

  for (const node of [n2, n3]) {
    await node.start();
    await cluster.client.membership.addMember({ name: node.name, address: node.address });
  }
  await eventually(async () => (await cluster.voters()).length === 3);
  // An empty sink shows what the nodes themselves kept.
  await cluster.sink.wipe();
  await cluster.sink.start();
  expect((await expectAuditIntact(cluster)).lostCount).toBe(0n);
  const { records } = await cluster.client.audit.listRecords({ filter: { result: "committed" } });
  expect(records.slice(0, history.length)).toEqual(history);
});

it("two survivors of five with conflicting logs both end with the furthest state", async () => {
  const cluster = await testCluster({ nodes: 5, nodeArgs: patient });
  const nodes = nodesOf(cluster, 5);
  await assign(cluster, ["common"]);
  const stranded = Array.from({ length: 10 }, (_, index) => `stranded-${index}`);
  const stale = await strandEntries(cluster, nodes, stranded);
  await Promise.all(nodes.filter((node) => node !== stale).map((node) => node.start()));
  const ahead = await cluster.leader();
  await assign(cluster, ["later"]);
  await Promise.all(nodes.map((node) => ([stale, ahead].includes(node) ? node.kill() : node.wipe())));

  const reports = [stale, ahead].map(({ dataDir }) => quorate(["recover", "inspect", "--data-dir", dataDir]));
  const [behind, further] = (await Promise.all(reports)).map(({ stdout }) => JSON.parse(stdout));
  expect(behind.lastIndex).toBeGreaterThanOrEqual(further.lastIndex);
  expect(behind.lastTerm).toBeLessThan(further.lastTerm);

  // The one that is behind comes first, and so is the founder.
  await recover(cluster, [stale, ahead]);
  for (const { name } of [ahead, stale]) {
    await cluster.client.membership.transferLeadership({ name });
    expect(await keysOf(cluster)).toEqual(["common", "later"]);
  }
  await expectAuditIntact(cluster);
});

it("when every address changes nothing acknowledged is lost, and a non-voter stays a learner", async () => {
  const cluster = await testCluster();
  const keys = Array.from({ length: 30 }, (_, index) => `key-${index}`).sort();
  await assign(cluster, keys);
  await Promise.all(nodesOf(cluster, 3).map((node) => node.kill()));
  const moved = [await cluster.defineNode("n1"), await cluster.defineNode("n2"), await cluster.defineNode("n3")];
  await repoint(cluster, moved);

  const status = await recover(cluster, moved, ["n1"]);
  expect(status.members.map(({ address }) => address)).toEqual(moved.map(({ address }) => address));
  expect(await keysOf(cluster)).toEqual(keys);

  // Automatic promotion is at work, since it takes a learner that came later.
  await cluster.startNode("n4", { join: true });
  await eventually(async () => (await cluster.voters()).includes("n4"));
  expect(await cluster.member("n1")).toMatchObject({ role: Role.LEARNER, held: true, health: Health.HEALTHY });
  expect((await expectAuditIntact(cluster)).lostCount).toBe(0n);
});

it("an entry that never committed appears, and is counted", async () => {
  const cluster = await testCluster({ nodeArgs: patient });
  const { commitIndex } = await cluster.status();
  const survivor = await strandEntries(cluster, nodesOf(cluster, 3), ["never-acknowledged"]);
  const gone = ["n1", "n2", "n3"].filter((name) => name !== survivor.name).join();
  const [report, peers] = ["report.json", "peers.json"].map((name) => join(cluster.dir, name));
  const { stdout } = await quorate(["recover", "inspect", "--data-dir", survivor.dataDir]);
  writeFileSync(report, stdout);
  // The authority may have sent the command more than once.
  const count = JSON.parse(stdout).lastIndex - Number(commitIndex);
  const counted = new RegExp(` ${count} entr(y|ies) past (the|its) commit index`);
  expect(count).toBeGreaterThan(0);

  const plan = await cluster.json("recover", "plan", report, "--gone", gone, "--out", peers);
  expect(plan.json).toMatchObject({ furthest: survivor.name, entriesInDoubt: count, mayLoseAcknowledged: true });
  const applied = await cluster.json("recover", "apply", "--data-dir", survivor.dataDir, "--peers", peers);
  expect(applied.json).toMatchObject({ entriesPastCommit: count, keys: 1 });
  expect(applied.stderr).toMatch(counted);

  await survivor.start();
  await recovered(cluster, [survivor]);
  expect(await keysOf(cluster)).toEqual(["never-acknowledged"]);
  expect((await expectAuditIntact(cluster)).recoveries[0].detail).toMatch(counted);
});

it("changes that no survivor holds show as lost, and an omitted member that returns disturbs nothing", async () => {
  const cluster = await testCluster();
  const [n1, n2, n3] = nodesOf(cluster, 3);
  await settle(cluster);
  await n1.stop();
  await cluster.client.membership.updateMember({ name: "n3", zone: "lost" });
  await eventually(
    async () => (await cluster.client.audit.listRecords({ filter: { command: "update" } })).records[0] ?? false,
  );
  await Promise.all([n2.kill(), n3.kill()]);

  const { leader, term, generation } = await recover(cluster, [n1]);
  expect((await expectAuditIntact(cluster)).lostRecords).toMatchObject([{ command: "update", target: "n3" }]);
  expect((await cluster.cli("audit", "verify")).stdout).toMatch(/Recovery at.*lost in a recovery: 1/s);

  await n2.start();
  await logged(n2, /recovered without this node/);
  // Even with n3 back, and n1 out of sight, the old majority does not form again.
  await n1.pause();
  await Promise.all([n2.restart(), n3.start()]);
  const credentials = join(cluster.local.credentials, "node");
  const ready = await quorate(["health", "ready", "--listen", n2.address, "--credentials", credentials]);
  expect(ready.status).toBe(1);
  n1.resume();
  await logged(n3, /recovered without this node/);
  await assign(cluster, ["after"]);
  expect(await cluster.status()).toMatchObject({ leader, term, generation, members: [{ name: "n1" }] });
});

it("survivors with different files say so and found nothing, until they get the same", async () => {
  const cluster = await testCluster();
  const [n1, n2, n3] = nodesOf(cluster, 3);
  await Promise.all([n1.kill(), n2.kill(), n3.wipe()]);
  placePeers(n1, peersOf([n1, n2]));
  placePeers(n2, peersOf([n1, n2], ["n2"]));
  await n1.start();
  await logged(n1, /waiting for n2, not answering/);
  await n2.start();
  await Promise.all([logged(n1, /peers file of n2 differs/), logged(n2, /peers file of n1 differs/)]);
  await eventually(async () => /differs/.test((await cluster.cli("status")).stdout));
  expect(await cluster.client.membership.getStatus({})).toMatchObject({ stale: true, leader: "", generation: 1n });

  await n2.stop();
  placePeers(n2, peersOf([n1, n2]));
  await n2.start();
  await recovered(cluster, [n1, n2]);
  await expectAuditIntact(cluster);
});

it("two blank nodes wait for the one survivor, and take its state", async () => {
  const cluster = await testCluster();
  const nodes = nodesOf(cluster, 3);
  const [n1, n2, n3] = nodes;
  await assign(cluster, ["kept"]);
  await settle(cluster);
  await Promise.all([n1.wipe(), n2.wipe(), n3.kill()]);
  for (const node of nodes) placePeers(node, peersOf(nodes));
  await Promise.all([n1.start(), n2.start()]);
  await logged(n1, /waiting for n3/);
  await n3.start();
  await recovered(cluster, nodes);
  await n3.wipe();
  expect(await keysOf(cluster)).toEqual(["kept"]);
  await expectAuditIntact(cluster);
});

it("three survivors with unequal logs converge each time, whatever became of peers.info", async () => {
  const cluster = await testCluster();
  const nodes = nodesOf(cluster, 3);
  const keys = [];
  let generation = 1n;
  for (let round = 0; round < 4; round++) {
    await nodes[round % 3].kill();
    keys.push(`round-${round}`);
    await assign(cluster, keys.slice(-1));
    await Promise.all(nodes.map((node) => node.kill()));
    rmSync(raftFile(nodes[round % 2], "peers.info"), { force: true });
    const status = await recover(cluster, nodes);
    expect(status.generation).toBeGreaterThan(generation);
    generation = status.generation;
    expect(await keysOf(cluster)).toEqual(keys);
  }
  await expectAuditIntact(cluster, 4);
});
