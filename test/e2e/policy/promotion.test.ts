import { Outcome } from "@quorate/api/v1/membership";
import { Health, Role } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import { followers, history, reason, untilHealth, untilVoters, write } from "../roster/support.ts";

// One cluster grows and shrinks through these tests, in order.
const shared = sharedCluster({ nodes: 1, authorities: 2, traces: true });
const api = () => shared().client.membership;

async function join(...names) {
  await Promise.all(names.map((name) => shared().startNode(name, { join: true })));
  for (const name of names) await untilHealth(shared(), name, Health.HEALTHY);
}

async function learners() {
  return (await shared().status()).members.filter(({ role }) => role === Role.LEARNER);
}

it("makes three voters of three nodes", async () => {
  await join("n2", "n3");
  await untilVoters(shared(), ["n1", "n2", "n3"]);
  expect((await shared().status()).failureTolerance).toBe(1);
});

it("makes five voters of five nodes with no command, each promotion with a record and a trace", async () => {
  await join("n4", "n5");
  await untilVoters(shared(), 5);
  const promotions = (await history(shared())).filter(({ command }) => command === "promote");
  expect(promotions.map(({ actor, newVoters }) => [actor, newVoters.length])).toEqual(
    [2, 3, 4, 5].map((voters) => ["system:autopilot", voters]),
  );
  for (const { traceId } of promotions) {
    await eventually(() =>
      shared()
        .collector.trace(traceId)
        .some(({ service }) => service === "audit"),
    );
  }
});

it("stops at five voters with seven nodes, and says why", async () => {
  await join("n6", "n7");
  await write(shared());
  const because = "target reached (5 voters)";
  expect(await learners()).toMatchObject(["n6", "n7"].map((name) => ({ name, notPromotedBecause: because })));
  expect((await shared().cli("status")).stdout).toContain(`n6 is not a voter: ${because}`);
});

it("does not replace a dead voter, although a learner is ready", async () => {
  const cluster = shared();
  const [[dead], { rosterVersion }] = [await followers(cluster), await cluster.status()];
  await dead.kill();
  await untilHealth(cluster, dead.name, Health.UNREACHABLE);
  await write(cluster);
  expect(await cluster.status()).toMatchObject({ rosterVersion, failureTolerance: 1 });
  await dead.start();
  await untilHealth(cluster, dead.name, Health.HEALTHY);
});

it("refuses to demote or remove a voter at the target, and removes a learner", async () => {
  expect(await reason(api().demoteMember({ name: "n2" }))).toBe("BELOW_TARGET");
  const { status, stderr } = await shared().cli("member", "remove", "n2");
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/BELOW_TARGET: .*replace.*--target-voters.*--below-target/),
  ]);
  expect((await api().removeMember({ name: "n7" })).receipt.outcome).toBe(Outcome.COMMITTED);
});

it("keeps a sixth voter that was promoted by hand, and then lets one be demoted", async () => {
  const cluster = shared();
  const { stdout } = await cluster.cli("member", "promote", "n6", "--dry-run");
  expect(stdout).toMatch(/^Dry run.*n5 -> n1, n2, n3, n4, n5, n6\n.*warning: an even number of voters/s);
  expect(await cluster.voters()).toHaveLength(5);

  await api().promoteMember({ name: "n6" });
  await write(cluster);
  expect(await cluster.voters()).toHaveLength(6);
  await api().demoteMember({ name: "n2" });
  expect(await reason(api().demoteMember({ name: "n3" }))).toBe("BELOW_TARGET");
});

it("leaves five voters when two of six are removed at once, through two authorities", async () => {
  const cluster = shared();
  await api().promoteMember({ name: "n2" });
  const [one, other] = cluster.urls.map((url) => cluster.local.connect([url]).membership);
  const results = await Promise.allSettled([one.removeMember({ name: "n5" }), other.removeMember({ name: "n6" })]);
  const refused = results.filter(({ status }) => status === "rejected").map((result) => result.reason.reason);
  expect(refused).toEqual([expect.stringMatching(/^(BELOW_TARGET|TRANSITION_IN_FLIGHT)$/)]);
  expect(await cluster.voters()).toHaveLength(5);
});

it("goes below the target once when told to, and records the waiver", async () => {
  const { json } = await shared().json("member", "demote", "n4", "--below-target");
  expect(json.effect.warnings).toContain("failure tolerance falls from 2 to 1");
  await write(shared());
  expect(await learners()).toMatchObject([{ name: "n4", held: true }]);
  expect((await history(shared())).at(-1)).toMatchObject({ command: "demote", detail: "below target" });
  expect(await reason(api().demoteMember({ name: "n3" }))).toBe("BELOW_TARGET");
});
