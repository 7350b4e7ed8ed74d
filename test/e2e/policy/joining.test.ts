import { Health, JoinMode, Role } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import { followers, health, untilHealth, untilVoters, write } from "../roster/support.ts";

const shared = sharedCluster({
  join: true,
  policy: { targetVoters: 3 },
  audit: false,
  nodeArgs: ["--snapshot-log-bytes", "1024"],
});
const api = () => shared().client.membership;

it("keeps three voters through a replacement whose incoming node joins first", async () => {
  const cluster = shared();
  const { address } = await cluster.startNode("n4", { join: true });
  await untilHealth(cluster, "n4", Health.HEALTHY);
  await api().replaceMember({ oldName: "n1", newName: "n4", address });
  await write(cluster);
  expect(await cluster.voters()).toEqual(["n2", "n3", "n4"]);
  await cluster.process("n1").kill();
});

it("keeps three voters through a replacement whose incoming node joins last", async () => {
  const cluster = shared();
  const node = await cluster.defineNode("n5", { join: true });
  const replacement = api().replaceMember({ oldName: "n4", newName: "n5", address: node.address });
  await eventually(async () => (await cluster.member("n5")) !== undefined);
  await node.start();
  await replacement;
  await write(cluster);
  expect(await cluster.voters()).toEqual(["n2", "n3", "n5"]);
  await cluster.process("n4").kill();
});

it("takes a voter back at a new address, with its role and disk", async () => {
  const cluster = shared();
  const [node] = await followers(cluster);
  const { diskId } = await cluster.member(node.name);
  await node.stop();
  const { address } = await cluster.startNode(node.name, { join: true });
  await eventually(async () => {
    expect(await cluster.member(node.name)).toMatchObject({
      address,
      diskId,
      role: Role.VOTER,
      health: Health.HEALTHY,
    });
  });
});

it("admits a joiner as held, or not at all, as the policy says", async () => {
  const cluster = shared();
  await api().setPolicy({ policy: { join: JoinMode.OFF } });
  const node = await cluster.startNode("n6", { join: true });
  await eventually(() => node.logs.some((line) => line.includes(`quorate member add n6 ${node.address}`)));
  expect(await cluster.member("n6")).toBeUndefined();

  await api().setPolicy({ policy: { join: JoinMode.HELD } });
  await node.restart();
  expect(await untilHealth(cluster, "n6", Health.HEALTHY)).toMatchObject({ role: Role.LEARNER, held: true });
  await api().setPolicy({ policy: { join: JoinMode.OPEN } });
});

it("keeps a learner a learner when its address is changed, and can then promote it", async () => {
  const cluster = shared();
  await cluster.process("n6").stop();
  const { address } = await cluster.defineNode("n6", { join: true });
  expect((await cluster.cli("member", "update", "n6", "--address", address)).status).toBe(0);
  await cluster.process("n6").start();
  await api().transferLeadership({});
  expect(await untilHealth(cluster, "n6", Health.HEALTHY)).toMatchObject({ address, role: Role.LEARNER });
  expect((await api().promoteMember({ name: "n6" })).receipt.newVoters).toContain("n6");
});

it("neither promotes a demoted joiner nor admits a removed one, after a snapshot and a restart", async () => {
  const cluster = shared();
  await api().removeMember({ name: "n6" });
  await api().demoteMember({ name: "n5", belowTarget: true });
  await write(cluster, 300);
  const { rosterVersion } = await cluster.status();

  const running = cluster.local.processes.filter((each) => each.running);
  await Promise.all(running.map((each) => each.kill()));
  await Promise.all(running.map((each) => each.start()));
  expect(await untilHealth(cluster, "n5", Health.HEALTHY)).toMatchObject({ role: Role.LEARNER, held: true });
  expect((await health(cluster, cluster.process("n6"), "ready")).status).toBe(1);
  await write(cluster);
  await untilVoters(cluster, ["n2", "n3"]);
  expect((await cluster.status()).rosterVersion).toBe(rosterVersion);
});
