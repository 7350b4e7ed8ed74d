import { expect, test } from "vitest";
import { reviewBootstrap } from "./bootstrap.ts";
import { clusterId, diskOf, parse, profile, show } from "./testing/situation.ts";

function bootstrap(profiles, fields) {
  const nodes = new Map(profiles.map((answer, at) => [`listed:${at}`, answer]));
  return reviewBootstrap(nodes, parse("bootstrap", fields).request);
}

test("the lowest name becomes the sole voter, at the address that it advertises, with the policy asked for", () => {
  const founding = bootstrap([profile("b"), { ...profile("a"), zone: "east" }], { policy: { targetVoters: 3 } });
  expect(founding).toMatchObject({ address: "listed:1", name: "a", step: { detail: "target_voters=3" } });
  expect(founding.step.roster).toMatchObject({
    members: [{ name: "a", address: "a:7000", disk: diskOf("a"), zone: "east", voter: true }],
    policy: { targetVoters: 3, maxKeys: 1_000_000 },
  });
});

test.each([
  ["belongs to a cluster", { clusterId }],
  ["is in recovery", { recovery: {} }],
])("nothing is founded if any node %s, whoever else is wiped or silent", (_, identity) => {
  expect(bootstrap([profile("a"), undefined, profile("c", identity)])).toBeUndefined();
});

test.each([
  ["NODE_UNREACHABLE", [profile("a"), undefined], {}, "listed:1"],
  ["DUPLICATE_CLUSTER", [profile("a", { clusterId }), profile("b", { clusterId: "other" })], {}, "a and b"],
  ["DUPLICATE_MEMBER", [profile("a"), profile("a", { disk: "other" })], {}, "called a"],
  ["STALE_ROSTER", [profile("a")], { expectedVersion: 1n }, "version is 0"],
])("%s names its cause", (reason, profiles, fields, cause) => {
  const refusal = bootstrap(profiles, fields);
  expect([show(refusal), refusal.message]).toEqual([reason, expect.stringContaining(cause)]);
});

test("one node that is listed under two addresses founds the cluster", () => {
  expect(bootstrap([profile("a"), profile("a")], { expectedVersion: 0n }).name).toBe("a");
});
