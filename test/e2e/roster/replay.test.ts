import { Health, Role } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { testCluster } from "../harness/vitest.ts";
import { manual, untilHealth } from "./support.ts";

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

it("waits for a voter that has applied a long log before it lets the others go, or calls it healthy", async () => {
  const cluster = await testCluster({ nodes: 1, policy: manual, audit: false });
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

  const joiner = await measuredNode(cluster, "n3");
  await membership.addMember({ name: "n3", address: joiner.node.address });
  await membership.promoteMember({ name: "n3" });
  await untilHealth(cluster, "n3", Health.HEALTHY);
  expect(await joiner.applied()).toBeGreaterThan(mostOfLog);
});
