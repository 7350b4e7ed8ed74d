import { Outcome } from "@quorate/api/v1/membership";
import { Health, Role } from "@quorate/api/v1/roster";
import { beforeEach, expect, it } from "vitest";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import {
  followers,
  history,
  manual,
  refusal,
  slowFollowers,
  untilHealth,
  untilNotice,
  untilTransition,
} from "./support.ts";

const shared = sharedCluster({ nodes: 4, voters: 3, policy: manual, proxies: true, authorities: 2 });
const api = () => shared().client.membership;
const everyone = ["n1", "n2", "n3", "n4"];

// Each test starts with n4 as the one learner, and with slow followers.
beforeEach(async () => {
  const cluster = shared();
  cluster.network.heal();
  await Promise.all(cluster.local.processes.map((each) => each.running || each.start()));
  for (const name of everyone) await untilHealth(cluster, name, Health.HEALTHY);
  await api().demoteMember({ name: "n4" });
  await slowFollowers(cluster);
});

async function promotionsSince({ rosterVersion, commitIndex }) {
  shared().network.heal();
  const records = (await history(shared())).filter(({ index }) => index > commitIndex);
  const versions = Number((await shared().status()).rosterVersion - rosterVersion);
  return { versions, results: records.filter(({ command }) => command === "promote").map(({ result }) => result) };
}

it("refuses a different transition while one is in flight, and still admits a learner", async () => {
  const cluster = shared();
  const [leader, [follower], address] = [await cluster.leader(), await followers(cluster), await cluster.ports.take()];
  const promotion = api().promoteMember({ name: "n4" });
  await untilTransition(cluster, leader);
  const [error, status, added] = await Promise.all([
    refusal(api().demoteMember({ name: follower.name })),
    api().getStatus({}),
    api().addMember({ name: "late", address }),
  ]);
  expect(error).toMatchObject({ reason: "TRANSITION_IN_FLIGHT", retryable: true });
  expect(error.message).toContain("promote n4");
  expect(status.transition).toMatchObject({ command: "promote", target: "n4", actor: "admin", newVoters: everyone });
  expect(added.receipt.outcome).toBe(Outcome.COMMITTED);
  expect((await promotion).receipt.newVoters).toEqual(everyone);
  expect(await cluster.member("late")).toMatchObject({ role: Role.LEARNER });
  cluster.network.heal();
  await api().removeMember({ name: "late" });
});

it("has an identical command wait for the one in flight, at any authority", async () => {
  const cluster = shared();
  const before = await cluster.status();
  const first = api().promoteMember({ name: "n4", idempotencyKey: "same" });
  await untilTransition(cluster, cluster.process(before.leader));
  const second = cluster.local.connect([cluster.urls[1]]).membership;
  const [retry, twin] = await Promise.all([
    second.promoteMember({ name: "n4", idempotencyKey: "same" }),
    second.promoteMember({ name: "n4", idempotencyKey: "other" }),
  ]);
  expect(retry.receipt).toEqual((await first).receipt);
  expect(twin.receipt.outcome).toBe(Outcome.NO_CHANGE);
  expect(await promotionsSince(before)).toEqual({ versions: 1, results: ["committed", "no_change"] });
});

it("commits a promotion once when the leader dies in the middle of it", async () => {
  const cluster = shared();
  const [before, others] = [await cluster.status(), await followers(cluster)];
  const promotion = api().promoteMember({ name: "n4" });
  // A follower does not announce a transition, so it has to be asked.
  const holdsIt = async (node) => {
    const { inTransition, roster } = await untilNotice(cluster, node, () => true);
    return inTransition || roster.version > before.rosterVersion;
  };
  await Promise.all(others.map((node) => eventually(() => holdsIt(node))));
  await cluster.process(before.leader).kill();
  cluster.network.heal();

  const { receipt } = await promotion;
  expect(receipt).toMatchObject({ outcome: Outcome.COMMITTED, newVoters: everyone });
  // The old leader may have got as far as appending the final entry, so the receipt can bear either term.
  expect((await cluster.status()).term).toBeGreaterThan(before.term);
  expect(await promotionsSince(before)).toEqual({ versions: 1, results: ["committed"] });
});

it("says that the outcome is unknown when the quorum goes after the append, and a retry settles it", async () => {
  const cluster = shared();
  const [before, others] = [await cluster.status(), await followers(cluster)];
  const command = cluster.json("member", "promote", "n4", "--timeout", "5s");
  await untilTransition(cluster, cluster.process(before.leader));
  await Promise.all(others.map((node) => node.kill()));

  const { status, json } = await command;
  expect([status, json.code, json.reason]).toEqual([3, "deadline_exceeded", "OUTCOME_UNKNOWN"]);
  cluster.network.heal();
  await Promise.all(others.map((node) => node.start()));
  const [, key] = /idempotency key (\S+)$/.exec(json.message);
  const retry = await cluster.json("member", "promote", "n4", "--idempotency-key", key);
  expect([retry.status, retry.json.receipt.outcome]).toEqual([0, "OUTCOME_COMMITTED"]);
  expect(await promotionsSince(before)).toEqual({ versions: 1, results: ["committed"] });
});

it("gives the key to retry with when the command is interrupted", async () => {
  const cluster = shared();
  const before = await cluster.status();
  const command = cluster.cli("member", "promote", "n4", "--idempotency-key", "mine");
  await untilTransition(cluster, cluster.process(before.leader));
  command.child.kill("SIGINT");
  expect(await command).toMatchObject({ status: 3, stderr: expect.stringContaining("idempotency key mine") });
  await api().promoteMember({ name: "n4", idempotencyKey: "mine" });
  expect(await promotionsSince(before)).toEqual({ versions: 1, results: ["committed"] });
});
