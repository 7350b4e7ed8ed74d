import { MembershipService } from "@quorate/api/v1/membership";
import { Health } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { eventually, testCluster } from "../harness/vitest.ts";
import { history, manual, untilHealth } from "./support.ts";

it("hands leadership over when the leader is stopped, demoted or removed, with no election timeout", async () => {
  // No timeout can fire within the test, so each new leader proves a handover.
  const nodeArgs = ["--election-timeout", "10m"];
  const cluster = await testCluster({ nodes: 4, policy: manual, audit: false, nodeArgs });
  const { membership } = cluster.client;
  const departures = [
    async (leader) => {
      expect(await leader.stop()).toEqual({ status: 0, signal: null });
      await leader.start();
      await untilHealth(cluster, leader.name, Health.HEALTHY);
    },
    ({ name }) => membership.demoteMember({ name }),
    ({ name }) => membership.removeMember({ name }),
  ];
  for (const depart of departures) {
    const leader = await cluster.leader();
    await depart(leader);
    await eventually(async () => (await cluster.leader()) !== leader);
  }
  expect(await cluster.voters()).toHaveLength(2);
});

it("names the voter that it picks for a transfer", async () => {
  const cluster = await testCluster({ policy: manual });
  const before = await cluster.leader();
  const { stdout } = await cluster.cli("leader", "transfer");
  const after = await cluster.leader();
  expect(after).not.toBe(before);
  expect(stdout).toMatch(new RegExp(`new leader +${after.name}\n`));
});

it("takes each change to the leader, with its actor, while the authority's first node is a follower", async () => {
  const cluster = await testCluster({ policy: manual });
  const token = await cluster.local.createToken("deployer", ["administration:write"]);
  const [n4, n5] = await Promise.all([cluster.startNode("n4"), cluster.startNode("n5")]);
  expect((await cluster.json("leader", "transfer", "n2")).status).toBe(0);
  await cluster.authority.restart();
  expect(cluster.authority.spec.args.join(" ")).toContain(`--nodes ${cluster.process("n1").address},`);

  const api = cluster.raw(MembershipService, { token });
  const changes = {
    bootstrap: () => api.bootstrap({}),
    add: () => api.addMember({ name: "n4", address: n4.address }),
    update: () => api.updateMember({ name: "n4", zone: "east" }),
    promote: () => api.promoteMember({ name: "n4" }),
    replace: () => api.replaceMember({ oldName: "n4", newName: "n5", address: n5.address }),
    reseat: () => api.reseatMember({ name: "n5" }),
    demote: () => api.demoteMember({ name: "n5" }),
    remove: () => api.removeMember({ name: "n5" }),
    policy: () => api.setPolicy({ policy: { targetVoters: 3 } }),
    transfer: () => api.transferLeadership({ name: "n3" }),
  };
  const expected = [];
  for (const [command, send] of Object.entries(changes)) {
    const { index } = (await send()).receipt;
    expected.push(expect.objectContaining({ command, index, actor: "deployer" }));
    expect((await cluster.status()).leader).not.toBe("n1");
  }
  expect(await history(cluster)).toEqual(expect.arrayContaining(expected));
  expect((await cluster.status()).leader).toBe("n3");
});
