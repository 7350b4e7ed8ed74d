import { Outcome } from "@quorate/api/v1/membership";
import { Promotion } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { eventually, testCluster } from "../harness/vitest.ts";
import { health, reason, refusal } from "./support.ts";

it("founds one cluster, on the lowest name, and only once every node has answered", async () => {
  const cluster = await testCluster({ nodes: 2, bootstrap: false, audit: false });
  const { membership } = cluster.client;
  const [n1, n2] = [cluster.process("n1"), cluster.process("n2")];
  await eventually(async () => expect(await reason(membership.getStatus({}))).toBe("NOT_BOOTSTRAPPED"));
  expect(await reason(membership.addMember({ name: "n2", address: n2.address }))).toBe("NOT_BOOTSTRAPPED");
  expect([(await health(cluster, n1, "live")).status, (await health(cluster, n1, "ready")).status]).toEqual([0, 1]);

  await n2.kill();
  const silent = await refusal(membership.bootstrap({}));
  expect([silent.reason, silent.message]).toEqual(["NODE_UNREACHABLE", expect.stringContaining(n2.address)]);

  await n2.start();
  expect((await membership.bootstrap({ dryRun: true })).effect.newVoters).toEqual(["n1"]);
  expect(await reason(membership.getStatus({}))).toBe("NOT_BOOTSTRAPPED");
  const { json } = await cluster.json("bootstrap", "--promotion", "manual", "--target-voters", "3");
  expect(json.receipt).toMatchObject({ outcome: "OUTCOME_COMMITTED", oldVoters: [], newVoters: ["n1"] });
  const founded = await cluster.status();
  expect(founded).toMatchObject({ leader: "n1", policy: { promotion: Promotion.MANUAL, targetVoters: 3 } });
  expect(founded.members).toHaveLength(1);
  expect((await health(cluster, n1, "ready")).status).toBe(0);

  await n2.kill();
  expect((await membership.bootstrap({ policy: { targetVoters: 7 } })).receipt.outcome).toBe(Outcome.NO_CHANGE);
  expect(await cluster.status()).toMatchObject({ rosterVersion: founded.rosterVersion, policy: founded.policy });
});

it("founds no second cluster on a founder that was wiped", async () => {
  const cluster = await testCluster({ audit: false });
  const { clusterId } = await cluster.status();
  await cluster.process("n1").wipe();
  await cluster.process("n1").start();
  await cluster.authority.restart();

  expect((await cluster.client.membership.bootstrap({})).receipt.outcome).toBe(Outcome.NO_CHANGE);
  expect((await cluster.status()).clusterId).toBe(clusterId);
});

it("refuses nodes of another cluster, in --nodes and as members", async () => {
  const cluster = await testCluster({ nodes: 1, audit: false });
  const stranger = await cluster.startNode("x1");
  async function authorityFor(name, nodes) {
    const address = await cluster.ports.take();
    const addresses = nodes.map((node) => node.address);
    await cluster.adopt(cluster.local.defineAuthority(name, address, addresses)).start();
    return cluster.local.connect([`http://${address}`]).membership;
  }
  await (await authorityFor("other", [stranger])).bootstrap({});

  const confused = await authorityFor("confused", [cluster.process("n1"), stranger]);
  expect(await reason(confused.bootstrap({}))).toBe("DUPLICATE_CLUSTER");
  const adding = cluster.client.membership.addMember({ name: "x1", address: stranger.address });
  expect(await reason(adding)).toBe("DUPLICATE_CLUSTER");
});
