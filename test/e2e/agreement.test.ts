import { Health } from "@quorate/api/v1/roster";
import { expect, test } from "vitest";
import { eventually, testCluster } from "./harness/vitest.ts";
import { manual, untilHealth } from "./roster/support.ts";
import { assign, keysOf, logged, settle } from "./testing/recovery.ts";
import { editEntry } from "./testing/stored.ts";

const nodeArgs = ["--compare-every", "1s", "--metrics-listen", "127.0.0.1:0"];

async function gauge(node, name) {
  const { address } = JSON.parse(node.logs.findLast((line) => line.includes("serving metrics")));
  const page = await (await fetch(`http://${address}/metrics`)).text();
  return Number(new RegExp(`^${name}(?:\\{.*\\})? (\\S+)$`, "m").exec(page)[1]);
}

/** Leaves the node with the key `forged` where the others have `honest`, and with every checksum intact. */
async function tamper(cluster, node) {
  await assign(cluster, ["honest"]);
  await settle(cluster);
  await node.stop();
  editEntry(node, "honest", (payload) =>
    payload.fill("forged", payload.indexOf("honest"), payload.indexOf("honest") + 6),
  );
  await node.start();
}

test("a member whose state was tampered with is found, stops counting, and is healed by a reseat", async () => {
  const cluster = await testCluster({ nodeArgs, audit: false });
  const node = cluster.process("n3");
  const { diskId } = await cluster.member("n3");
  await tamper(cluster, node);

  const { problem } = await untilHealth(cluster, "n3", Health.DIVERGED);
  expect(problem).toMatch(/differed from the majority's at index \d+: run `quorate member reseat n3`/);
  expect(await cluster.status()).toMatchObject({ failureTolerance: 0, statesDisputed: false });
  expect((await cluster.cli("status")).stdout).toMatch(/n3 .* diverged/);
  const diverged = () =>
    Promise.all(["n1", "n2", "n3"].map((n) => gauge(cluster.process(n), "quorate_state_diverged")));
  expect(await diverged()).toEqual([0, 0, 1]);

  // The verdict outlives a restart.
  await node.stop();
  const { json: report } = await cluster.json("recover", "inspect", "--data-dir", node.dataDir);
  expect(report.diverged).toBe(true);
  expect(report.disk).not.toBe(diskId);
  await node.start();
  await untilHealth(cluster, "n3", Health.DIVERGED);

  expect(await cluster.cli("member", "reseat", "n3")).toMatchObject({ status: 0 });
  expect(await untilHealth(cluster, "n3", Health.HEALTHY)).toMatchObject({ diskId: report.disk });
  await cluster.client.membership.transferLeadership({ name: "n3" });
  const { commitIndex } = await cluster.status();
  await eventually(async () => (await gauge(node, "quorate_state_agreed_index")) > commitIndex);
  expect(await cluster.status()).toMatchObject({ leader: "n3", failureTolerance: 1 });
  expect([await keysOf(cluster), await diverged()]).toEqual([["honest"], [0, 0, 0]]);
});

test("two voters that differ raise the alarm, and both go on", async () => {
  const cluster = await testCluster({ nodes: 2, policy: manual, nodeArgs, audit: false });
  const nodes = [cluster.process("n1"), cluster.process("n2")];
  const members = (await cluster.status()).members.map(({ diskId }) => ({ diskId, health: Health.HEALTHY }));
  await tamper(cluster, nodes[1]);

  for (const node of nodes) {
    await logged(node, /the members' states differ/);
    await eventually(async () => (await gauge(node, "quorate_state_disputed")) === 1);
  }
  await eventually(async () => expect((await cluster.cli("status")).stdout).toContain("the members' states differ"));
  // With two voters, a write needs both.
  expect((await cluster.client.ownership.assignKey({ key: "later", home: "n1" })).created).toBe(true);
  await eventually(async () => expect(await cluster.status()).toMatchObject({ statesDisputed: true, members }));
  for (const node of nodes) expect(await gauge(node, "quorate_state_diverged")).toBe(0);
});
