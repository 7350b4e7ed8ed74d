import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, testCluster } from "./harness/vitest.ts";
import { restore } from "./testing/recovery.ts";

async function json(cluster, ...args) {
  const { status, json: answer } = await cluster.json(...args);
  expect(status, JSON.stringify(answer)).toBe(0);
  return answer;
}

const commandsOf = async (cluster, ...flags) =>
  (await json(cluster, "audit", "list", ...flags)).records.map(({ command }) => command).sort();

/** A cluster of two records, with a backup, whose node has then lost its disk. */
async function afterDisaster() {
  const cluster = await testCluster({ nodes: 1 });
  const node = cluster.process("n1");
  await cluster.client.membership.updateMember({ name: "n1", zone: "a" });
  const { clusterId } = await cluster.client.audit.verifyChain({}).then(() => cluster.status());
  await cluster.cli("backup", join(cluster.dir, "backup"));
  await node.wipe();
  await node.start();
  return { cluster, node, clusterId };
}

async function expectFollowed(cluster, setAside) {
  const { clusterId } = await eventually(() => json(cluster, "status"));
  const verdict = { intact: true, compared: true, clusterId, setAsideClusterIds: [setAside] };
  expect(await json(cluster, "audit", "verify")).toMatchObject(verdict);
  expect((await json(cluster, "status")).auditSink).toMatchObject({ clusterId, recordsBehind: "0", problem: "" });
  expect(await json(cluster, "audit", "verify", "--cluster", setAside)).toMatchObject({
    intact: true,
    compared: false,
  });
  return clusterId;
}

test("a backup restored over what an empty deployment founded is followed, and the other history is kept apart", async () => {
  const { cluster, node, clusterId } = await afterDisaster();
  await cluster.sink.wipe();
  await Promise.all([cluster.sink.start(), cluster.authority.restart()]);
  await json(cluster, "bootstrap");
  const accident = (await json(cluster, "status")).clusterId;
  expect(await commandsOf(cluster)).toEqual(["bootstrap"]);

  await restore(cluster, node);
  expect(await expectFollowed(cluster, accident)).toBe(clusterId);
  expect(await commandsOf(cluster)).toEqual(["bootstrap", "follow", "recover", "update"]);
  expect(await commandsOf(cluster, "--cluster", accident)).toEqual(["bootstrap"]);
  expect((await cluster.cli("audit", "list", "--result", "switched")).stdout).toMatch(
    RegExp(`${accident}.*${clusterId}`),
  );
  expect((await cluster.cli("audit", "verify")).stdout).toContain(`--cluster ${accident}`);
});

test("the sink follows a cluster that is founded with --new-cluster, and then the old one that is restored", async () => {
  const { cluster, node, clusterId } = await afterDisaster();
  await json(cluster, "bootstrap", "--new-cluster");
  const founded = await expectFollowed(cluster, clusterId);
  expect(await commandsOf(cluster)).toEqual(["bootstrap", "follow"]);
  expect(await commandsOf(cluster, "--cluster", clusterId)).toEqual(["bootstrap", "update"]);

  await restore(cluster, node);
  expect(await expectFollowed(cluster, founded)).toBe(clusterId);
});

test("status and verify name the way out of a cluster that the sink will not follow", async () => {
  const { cluster, node, clusterId } = await afterDisaster();
  await Promise.all([cluster.sink.stop(), cluster.authority.restart()]);
  await json(cluster, "bootstrap");
  await cluster.sink.start();
  const warning = RegExp(
    `warning: .* 1 record behind.* cluster ${clusterId}, and will not record .* epochs have fallen.* --min-epoch (\\d+)`,
  );
  const [, minEpoch] = await eventually(async () => warning.exec((await cluster.cli("status")).stdout) ?? false);
  expect((await cluster.cli("audit", "list")).stderr).toMatch(warning);
  expect(await cluster.json("audit", "verify")).toMatchObject({ status: 1, json: { minEpoch } });

  await json(cluster, "backup", join(cluster.dir, "backup-of-new"));
  renameSync(join(cluster.dir, "backup-of-new"), join(cluster.dir, "backup"));
  await restore(cluster, node, "--min-epoch", minEpoch);
  await expectFollowed(cluster, clusterId);
});
