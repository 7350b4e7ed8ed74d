import { setTimeout as sleep } from "node:timers/promises";
import { Health, Role } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { eventually, testCluster } from "../harness/vitest.ts";
import { followers, history, reason, untilHealth, untilVoters, write } from "../roster/support.ts";

const replaceFailedAfter = { seconds: 10n };
// That nothing happens can only be shown by letting the threshold pass.
const pastThreshold = () => sleep(12_000);

it("swaps a dead voter for a spare, which a leader cut off with that spare could not do", async () => {
  const cluster = await testCluster({ nodes: 4, policy: { targetVoters: 3, replaceFailedAfter }, proxies: true });
  const before = await cluster.status();
  const majority = (await followers(cluster)).map(({ name }) => name);
  // The minority keeps the authority, and sees two silent voters and a ready spare.
  cluster.network.partition([before.leader, "n4"], majority);
  await pastThreshold();
  // The majority has not heard from the old leader either, and would rightly swap it if the spare came back first.
  await cluster.process("n4").kill();
  cluster.network.heal();
  await eventually(async () => {
    const { stale, members } = await cluster.status();
    return !stale && members.every(({ role, health }) => role !== Role.VOTER || health === Health.HEALTHY);
  });
  await cluster.process("n4").start();
  for (const { name } of before.members) await untilHealth(cluster, name, Health.HEALTHY);
  expect((await cluster.status()).rosterVersion).toBe(before.rosterVersion);

  const [dead] = await followers(cluster);
  await dead.kill();
  await untilVoters(
    cluster,
    ["n1", "n2", "n3", "n4"].filter((name) => name !== dead.name),
  );
  expect((await history(cluster)).at(-1)).toMatchObject({
    actor: "system:autopilot",
    command: "replace",
    target: dead.name,
  });
  await dead.start();
  expect(await untilHealth(cluster, dead.name, Health.HEALTHY)).toMatchObject({ role: Role.LEARNER, held: true });
});

it("never shrinks the roster when there is no spare, so writes stop at two voters of five", async () => {
  const cluster = await testCluster({ nodes: 5, policy: { replaceFailedAfter }, audit: false });
  const { membership, ownership } = cluster.client;
  const { rosterVersion, leader } = await cluster.status();
  const [first, second, third] = await followers(cluster);
  for (const node of [first, second]) {
    await node.kill();
    await write(cluster);
  }
  await pastThreshold();
  await write(cluster);
  expect(await cluster.status()).toMatchObject({ rosterVersion, failureTolerance: 0 });

  await third.kill();
  await eventually(async () => (await membership.getStatus({})).quorumLost);
  expect(await reason(ownership.assignKey({ key: "late", home: leader }, { timeoutMs: 2000 }))).toMatch(
    /NO_LEADER|OUTCOME_UNKNOWN/,
  );
  expect(await membership.getStatus({})).toMatchObject({ rosterVersion, members: Array(5).fill({ role: Role.VOTER }) });
});
