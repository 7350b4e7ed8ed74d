import { Health, Promotion, Role } from "@quorate/api/v1/roster";
import { expect, it, onTestFinished } from "vitest";
import { eventually, testCluster } from "../harness/vitest.ts";
import { addLearner, history, manual, untilHealth, untilVoters } from "../roster/support.ts";

it("promotes one voter's four joining learners with no command", async () => {
  const cluster = await testCluster({ nodes: 5, join: true });
  expect(await cluster.voters()).toEqual(["n1", "n2", "n3", "n4", "n5"]);
  const commands = (await history(cluster)).filter(({ actor }) => actor === "admin").map(({ command }) => command);
  expect(commands).toEqual(["bootstrap"]);
});

it("promotes a healthy learner under steady writes, and no lagging, disconnected or held one", async () => {
  const cluster = await testCluster({ nodes: 1, policy: manual, proxies: true, audit: false });
  const { membership, ownership } = cluster.client;
  const [, dead] = await Promise.all(["lagging", "dead", "ready"].map((name) => addLearner(cluster, name)));
  await addLearner(cluster, "held", { hold: true });

  await ownership.assignKey({ key: "busy", home: "n1" });
  let writing = true;
  const writer = (async () => {
    while (writing) await ownership.advanceKey({ key: "busy" });
  })();
  onTestFinished(() => {
    writing = false;
    return writer;
  });

  // Its answers come within the suspicion threshold, but later than an election timeout.
  cluster.network.delay("lagging", 900);
  await dead.kill();
  await untilHealth(cluster, "lagging", Health.CATCHING_UP);
  await untilHealth(cluster, "dead", Health.UNREACHABLE);
  await membership.setPolicy({ policy: { promotion: Promotion.AUTOMATIC } });
  await untilVoters(cluster, ["n1", "ready"]);

  const { commitIndex } = await cluster.status();
  await eventually(async () => (await cluster.status()).commitIndex > commitIndex + 30n);
  expect((await cluster.status()).members.filter(({ role }) => role === Role.LEARNER)).toMatchObject([
    { name: "dead", notPromotedBecause: expect.stringMatching(/link|answer/) },
    { name: "held", notPromotedBecause: expect.stringContaining("held") },
    { name: "lagging", notPromotedBecause: expect.stringMatching(/\d entries behind/) },
  ]);

  cluster.network.heal();
  await untilVoters(cluster, ["lagging", "n1", "ready"]);
  expect((await cluster.cli("member", "update", "held", "--no-hold")).status).toBe(0);
  await untilVoters(cluster, ["held", "lagging", "n1", "ready"]);
});
