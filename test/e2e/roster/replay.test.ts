import { Role } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { eventually, testCluster } from "../harness/vitest.ts";
import { manual } from "./support.ts";

/** A node, and how far it has applied the log. */
async function measuredNode(cluster, name) {
  const address = await cluster.ports.take();
  const node = await cluster.startNode(name, { args: ["--metrics-listen", address] });
  const applied = async () => {
    const metrics = await (await fetch(`http://${address}/metrics`)).text();
    return Number(/^quorate_applied_index\S* (\d+)/m.exec(metrics)[1]);
  };
  return { node, applied };
}

it("gives a member no vote, and no leadership, until it has replayed a long log", async () => {
  // So that the leader of two outlasts the other's restart.
  const nodeArgs = ["--election-timeout", "10s"];
  const cluster = await testCluster({ nodes: 1, policy: manual, audit: false, nodeArgs });
  const { ownership, membership } = cluster.client;
  const key = "k".repeat(32);
  await ownership.assignKey({ key, home: "n1" });
  const advanceMany = () => Promise.all(Array.from({ length: 5000 }, () => ownership.advanceKey({ key })));
  for (let round = 0; round < 20; round++) await advanceMany();
  // Each entry holds at most 1,024 commands, so the end of the log is a small part of it.
  const mostOfLog = 0.8 * Number((await cluster.status()).commitIndex);

  const { node, applied } = await measuredNode(cluster, "n2");
  const members = [{ name: "n2", address: node.address, role: Role.VOTER }];
  await membership.applyRoster({ roster: { members, heirs: [{ member: "n1", heir: "n2" }] }, prune: true });
  expect(await applied()).toBeGreaterThan(mostOfLog);

  const third = await measuredNode(cluster, "n3");
  await membership.addMember({ name: "n3", address: third.node.address });
  await membership.promoteMember({ name: "n3" });
  expect(await third.applied()).toBeGreaterThan(mostOfLog);

  await third.node.kill();
  await third.node.start();
  await eventually(() => membership.transferLeadership({ name: "n3" }));
  expect(await third.applied()).toBeGreaterThan(mostOfLog);
});
