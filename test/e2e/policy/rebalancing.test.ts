import { Role } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import { history, untilVoters, write } from "../roster/support.ts";

const policy = { targetVoters: 3, replaceFailedAfter: { seconds: 10n } };
const shared = sharedCluster({ nodes: 4, zones: ["a", "b", "c", "a"], policy });
const patient = { timeoutMs: 60_000 };

it("says why it cannot heal a lost zone, heals it when allowed, and spreads the voters again once it is back", async () => {
  const cluster = shared();
  await cluster.client.membership.setPolicy({ policy: { requireZoneTolerance: true } });
  await cluster.process("n3").kill();
  const blocked = "self-healing cannot replace n3, because require_zone_tolerance refuses every spare";
  await eventually(async () => (await cluster.status()).warnings.join().includes(blocked), patient);
  expect((await cluster.cli("status")).stdout).toContain(`warning: ${blocked}`);

  expect((await cluster.cli("policy", "set", "--no-require-zone-tolerance", "--rebalance-zones")).status).toBe(0);
  await untilVoters(cluster, ["n1", "n2", "n4"]);
  expect((await cluster.cli("status")).stdout).toContain("automation: rebalancing waits for n3 to be steadily healthy");
  expect((await cluster.status()).survivesZoneLoss).toBe(false);

  await cluster.process("n3").start();
  await eventually(async () => (await cluster.status()).survivesZoneLoss, patient);
  await write(cluster);
  const { members, automation } = await cluster.status();
  expect(
    members
      .filter(({ role }) => role === Role.VOTER)
      .map(({ zone }) => zone)
      .sort(),
  ).toEqual(["a", "b", "c"]);
  expect([automation, members.filter(({ held }) => held)]).toEqual([[], []]);
  const automatic = (await history(cluster)).filter(({ actor }) => actor === "system:autopilot");
  expect(automatic.map(({ command }) => command).slice(-2)).toEqual(["replace", "rebalance"]);
});

it("comes down to a lowered target only when it is told to", async () => {
  const cluster = shared();
  await cluster.client.membership.setPolicy({ policy: { targetVoters: 1 } });
  await write(cluster);
  expect(await cluster.voters()).toHaveLength(3);
  expect((await cluster.cli("policy", "set", "--demote-extra-voters")).status).toBe(0);
  await untilVoters(cluster, 1);
  expect((await cluster.cli("policy", "get")).stdout).toMatch(/rebalance-zones +yes\ndemote-extra-voters +yes/);
});
