import { Health, Promotion, Role } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import { history, manual, reason, untilHealth, untilVoters } from "../roster/support.ts";

// Promoted in the order of their names, the first five would be spread 3-2-0.
const shared = sharedCluster({ nodes: 7, voters: 1, policy: manual, zones: ["a", "a", "a", "b", "b", "b", "c"] });
const api = () => shared().client.membership;

async function votersIn(zone) {
  const { members } = await shared().status();
  return members.filter((member) => member.role === Role.VOTER && member.zone === zone).map(({ name }) => name);
}

it("spreads five voters 2-2-1 over three zones", async () => {
  await api().setPolicy({ policy: { promotion: Promotion.AUTOMATIC } });
  await untilVoters(shared(), 5);
  expect((await Promise.all(["a", "b", "c"].map(votersIn))).map(({ length }) => length)).toEqual([2, 2, 1]);
  expect((await shared().cli("status")).stdout).toContain("2 voter failures; survives the loss of any one zone");
});

it("refuses a change that loses zone tolerance once the policy requires it", async () => {
  const replacement = { oldName: "n7", newName: "n3", dryRun: true };
  expect((await api().replaceMember(replacement)).effect.warnings.join()).toContain("any one zone");
  expect((await shared().cli("policy", "set", "--require-zone-tolerance")).status).toBe(0);
  expect(await reason(api().replaceMember({ ...replacement, dryRun: false }))).toBe("ZONE_AT_RISK");
  expect(await reason(api().updateMember({ name: "n7", zone: "a" }))).toBe("ZONE_AT_RISK");
});

it("moves leadership to the preferred zone, and back there after a failure", async () => {
  const cluster = shared();
  const leads = async () => (await cluster.status()).leader === "n7";
  expect((await cluster.cli("policy", "set", "--preferred-leader-zone", "c")).status).toBe(0);
  await eventually(leads);
  await cluster.process("n7").kill();
  await untilHealth(cluster, "n7", Health.UNREACHABLE);
  expect((await cluster.status()).survivesZoneLoss).toBe(false);
  await cluster.process("n7").start();
  await eventually(leads);

  const transfers = (await history(cluster)).filter(({ command }) => command === "transfer");
  expect(transfers).toMatchObject(Array(2).fill({ actor: "system:autopilot", target: "n7" }));
});
