import { Outcome } from "@quorate/api/v1/membership";
import { Health, Role } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import { addLearner, followers, health, history, manual, reason, refusal, untilHealth, write } from "./support.ts";

// The tests run in order, and all but the last leave three healthy voters and no learner.
const shared = sharedCluster({ policy: manual });
const api = () => shared().client.membership;

it("admits a newcomer as a learner, promotes it, demotes it to a held learner and removes it", async () => {
  const cluster = shared();
  const [voters, { rosterVersion }] = [await cluster.voters(), await cluster.status()];
  const node = await addLearner(cluster, "n4");
  expect(await cluster.member("n4")).toMatchObject({ role: Role.LEARNER, notPromotedBecause: "promotion is manual" });

  const { receipt } = await api().promoteMember({ name: "n4" });
  expect(receipt).toMatchObject({ outcome: Outcome.COMMITTED, oldVoters: voters, newVoters: [...voters, "n4"] });
  expect(receipt.rosterVersion).toBeGreaterThan(rosterVersion);
  await api().demoteMember({ name: "n4" });
  expect(await cluster.member("n4")).toMatchObject({ role: Role.LEARNER, held: true });

  await api().removeMember({ name: "n4" });
  expect(await cluster.member("n4")).toBeUndefined();
  await eventually(async () => (await health(cluster, node, "ready")).status === 1);
  expect((await health(cluster, node, "live")).status).toBe(0);
  expect(node.logs.join("\n")).toMatch(/removed/);
});

it("never takes a removed disk back, but takes its name and address with a new one", async () => {
  const cluster = shared();
  const node = cluster.process("n4");
  expect(await reason(api().addMember({ name: "n4", address: node.address }))).toBe("IDENTITY_MISMATCH");
  await node.wipe();
  await node.start();
  await api().addMember({ name: "n4", address: node.address });
  await untilHealth(cluster, "n4", Health.HEALTHY);
  await api().removeMember({ name: "n4" });
  await node.kill();
});

it("admits an address where nothing answers, commits without it, and does not promote it", async () => {
  const cluster = shared();
  const voters = await cluster.voters();
  await api().addMember({ name: "absent", address: await cluster.ports.take() });
  await write(cluster);

  const { status, stderr } = await cluster.cli("member", "promote", "absent", "--timeout", "3s");
  expect(status).toBe(1);
  expect(stderr).toMatch(/^waiting for absent: .* behind\n/);
  expect(stderr).toMatch(/error: LEARNER_NOT_READY: .*entries behind/);
  expect(await reason(api().promoteMember({ name: "nobody" }))).toBe("UNKNOWN_MEMBER");
  expect(await cluster.voters()).toEqual(voters);
  await api().removeMember({ name: "absent" });
});

it("answers what is already so with no change, a record and the same roster version", async () => {
  const cluster = shared();
  const { rosterVersion } = await cluster.status();
  const answers = [
    await api().promoteMember({ name: "n2" }),
    await api().removeMember({ name: "nobody" }),
    await api().addMember({ name: " N2 ", address: cluster.process("n2").address }),
  ];
  const records = await history(cluster);
  for (const { receipt } of answers) {
    expect(receipt).toMatchObject({ outcome: Outcome.NO_CHANGE, rosterVersion });
    expect(records.filter(({ index }) => index === receipt.index)).toMatchObject([{ result: "no_change" }]);
  }
  expect((await cluster.status()).rosterVersion).toBe(rosterVersion);
});

it("keeps names, addresses and control endpoints unique, in any spelling", async () => {
  const cluster = shared();
  const [free, other, taken] = [await cluster.ports.take(), await cluster.ports.take(), cluster.process("n2").address];
  const stray = await cluster.startNode("stray");
  const endpoint = `http://127.0.0.1:${other.split(":")[1]}`;
  await api().addMember({ name: "first", address: other, controlEndpoint: endpoint });
  const { rosterVersion } = await cluster.status();

  for (const [expected, request] of [
    ["DUPLICATE_MEMBER", { name: "n2", address: free }],
    ["DUPLICATE_ADDRESS", { name: "new", address: taken }],
    ["DUPLICATE_ADDRESS", { name: "new", address: taken.replace("127.0.0.1", "LOCALHOST") }],
    ["DUPLICATE_ADDRESS", { name: "new", address: other.replace("127.0.0.1", "LOCALHOST") }],
    ["DUPLICATE_CONTROL_ENDPOINT", { name: "new", address: free, controlEndpoint: `${endpoint.toUpperCase()}/` }],
    ["IDENTITY_MISMATCH", { name: "new", address: stray.address }],
    ["INVALID_REQUEST", { name: "no spaces", address: free }],
    ["INVALID_REQUEST", { name: "new", address: `http://${free}` }],
  ]) {
    expect([request, await reason(api().addMember(request))]).toEqual([request, expected]);
  }
  expect(await reason(api().replaceMember({ oldName: "n2", newName: "new", address: taken }))).toBe(
    "DUPLICATE_ADDRESS",
  );
  expect((await cluster.status()).rosterVersion).toBe(rosterVersion);
  await api().removeMember({ name: "first" });
  await stray.kill();
});

it("makes a change only at the version that it expects", async () => {
  const { effect, receipt } = await api().updateMember({ name: "n2", zone: "east", dryRun: true });
  expect([receipt, (await shared().member("n2")).zone]).toEqual([undefined, ""]);
  const expectedVersion = effect.rosterVersion;
  await api().updateMember({ name: "n2", zone: "east", expectedVersion });
  expect(await reason(api().updateMember({ name: "n2", zone: "west", expectedVersion }))).toBe("STALE_ROSTER");
  expect((await shared().member("n2")).zone).toBe("east");
});

it("leaves the voters alone when a replacement times out, and resumes it when run again", async () => {
  const cluster = shared();
  const [[outgoing], voters] = [await followers(cluster), await cluster.voters()];
  const incoming = await cluster.defineNode("n5");
  const request = { oldName: outgoing.name, newName: "n5", address: incoming.address, idempotencyKey: "swap" };
  const error = await refusal(api().replaceMember(request, { timeoutMs: 2500 }));
  expect([error.reason, error.message]).toEqual(["LEARNER_NOT_READY", expect.stringMatching(/voters are unchanged/)]);
  expect(await cluster.member("n5")).toMatchObject({ role: Role.LEARNER, held: true });
  expect(await cluster.voters()).toEqual(voters);

  await outgoing.kill();
  await incoming.start();
  const { receipt } = await api().replaceMember(request);
  expect(receipt.newVoters).toEqual([...voters.filter((name) => name !== outgoing.name), "n5"]);
  expect((await api().replaceMember({ ...request, idempotencyKey: "" })).receipt.outcome).toBe(Outcome.NO_CHANGE);
  const steps = (await history(cluster)).filter(
    ({ command, result }) => command === "replace" && result === "committed",
  );
  expect(steps.map(({ newVoters }) => newVoters)).toEqual([voters, receipt.newVoters]);
});

it("replaces the leader itself with a learner that is already there", async () => {
  const cluster = shared();
  const { name } = await cluster.leader();
  await addLearner(cluster, "n6");
  const { status, json } = await cluster.json("member", "replace", name, "n6");
  expect([status, json.receipt.newVoters.length]).toEqual([0, 3]);
  expect(await cluster.voters()).toEqual(json.receipt.newVoters);
  expect(json.receipt.newVoters).not.toContain(name);
  await write(cluster);
});

it("drops the outgoing voter when the incoming member votes already, and never the last one", async () => {
  const cluster = shared();
  const [first, second, last] = await cluster.voters();
  expect((await api().replaceMember({ oldName: first, newName: last })).receipt.newVoters).toEqual([second, last]);
  await api().removeMember({ name: second });
  expect(await reason(api().removeMember({ name: last, belowTarget: true }))).toBe("LAST_VOTER");
  expect(await reason(api().demoteMember({ name: last, belowTarget: true }))).toBe("LAST_VOTER");
  await write(cluster);
});
