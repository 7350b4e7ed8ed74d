import { Outcome } from "@quorate/api/v1/membership";
import { Promotion } from "@quorate/api/v1/roster";
import { describe, expect, test } from "vitest";
import { toChange } from "./index.ts";
import { decide, down, show, situation, transition } from "./testing/situation.ts";

test.each([
  ["a +b!", "promote", { name: "b" }, "a b"],
  ["a b c +d", "promote", { name: "d" }, "a b c d"],
  ["a b", "promote", { name: "b" }, "no change"],
  ["a", "promote", { name: "z" }, "UNKNOWN_MEMBER"],
  ["a b c d e f g h i +j", "promote", { name: "j" }, "LIMIT_EXCEEDED"],
  ["a b c d", "demote", { name: "a" }, "+a! b c d"],
  ["a +b", "demote", { name: "b" }, "a +b!"],
  ["a +b!", "demote", { name: "b" }, "no change"],
  ["a +b!?", "demote", { name: "b" }, "a +b!"],
  ["a", "demote", { name: "z" }, "UNKNOWN_MEMBER"],
  ["a b c +d", "demote", { name: "c" }, "BELOW_TARGET"],
  ["a b c", "demote", { name: "c", belowTarget: true }, "a b +c!"],
  ["a +b", "demote", { name: "a", belowTarget: true }, "LAST_VOTER"],
  ["a b c d", "remove", { name: "d" }, "a b c"],
  ["a +b", "remove", { name: "b" }, "a"],
  ["a", "remove", { name: "z" }, "no change"],
  ["a b c", "remove", { name: "c" }, "BELOW_TARGET"],
  ["a b c", "remove", { name: "c", belowTarget: true }, "a b"],
  ["a", "remove", { name: "a" }, "LAST_VOTER"],
  ["a +b", "remove", { name: "b", keysTo: "b" }, "INVALID_REQUEST"],
  ["a +b", "remove", { name: "b", keysTo: "z" }, "UNKNOWN_MEMBER"],
  ["a b", "transfer", { name: "b" }, "b leads"],
  ["a b", "transfer", { name: "a" }, "no change"],
  ["a +b", "transfer", { name: "b" }, "INVALID_REQUEST"],
  ["a +b", "transfer", {}, "LAST_VOTER"],
  ["a b", "transfer", { name: "z" }, "UNKNOWN_MEMBER"],
  ["a", "bootstrap", {}, "no change"],
  ["a", "policy", { policy: { targetVoters: 3 } }, "no change"],
])("in %s, %s %j gives %s", (roster, kind, fields, expected) => {
  expect(show(decide(situation(roster), kind, fields))).toBe(expected);
});

test("a promotion waits for its learner", () => {
  expect(decide(situation("a +b"), "promote", { name: "b" }).awaits).toBe("b");
});

test("the floor names the ways out, its waiver is audited, and manual promotion has none", () => {
  const remove = (fields, policy) => decide(situation("a b c", { policy }), "remove", { name: "c", ...fields });
  expect(remove().message).toMatch(/member replace.*--target-voters 2.*--below-target/);
  expect(remove({ belowTarget: true }).detail).toBe("below target");
  expect(remove({}, { promotion: Promotion.MANUAL })).toMatchObject({ detail: "" });
});

test("a member that is home to keys is removed only with an heir", () => {
  const given = situation("a +b", { progress: { b: { keys: 1200n } } });
  const refusal = decide(given, "remove", { name: "b" });
  expect([show(refusal), refusal.message]).toEqual(["MEMBER_OWNS_KEYS", expect.stringContaining("1,200 keys")]);
  expect(decide(given, "remove", { name: "b", keysTo: "A" })).toMatchObject({ heir: "a", detail: "keys to a" });
});

test("a transfer with no name picks the healthy voter with the least lag", () => {
  const progress = { b: down, c: { lag: 9n }, d: { lag: 2n } };
  expect(show(decide(situation("a b c d +e", { progress }), "transfer"))).toBe("d leads");
});

test.each([
  ["b", 5n, "b leads"],
  ["b", 4n, "STALE_ROSTER"],
  ["", 4n, "STALE_ROSTER"],
  // As when it is sent again, after it has itself ended the term.
  ["a", 4n, "no change"],
])("in term 5, a transfer to %j that expects term %s gives %s", (name, expectedTerm, expected) => {
  expect(show(decide(situation("a b", { term: 5n }), "transfer", { name, expectedTerm }))).toBe(expected);
});

test("a policy command changes only what it names, and says what", () => {
  const step = decide(situation("a"), "policy", { policy: { maxKeys: 7, preferredLeaderZone: " east " } });
  expect(step.roster.policy).toMatchObject({ targetVoters: 3, maxKeys: 7 });
  expect(step.detail).toBe('preferred_leader_zone="east" max_keys=7');
});

test.each([
  [true, Outcome.COMMITTED],
  [false, Outcome.NO_CHANGE],
])("resuming leases is a change only if they are paused: %s", (leasesPaused, outcome) => {
  const step = decide(situation("a", { leasesPaused }), "resume-leases");
  expect(toChange(step, "resume-leases", "", {})).toMatchObject({ outcome, resumeLeases: leasesPaused });
});

describe("while a transition is in flight", () => {
  const given = situation("a b c d +e", { transition });

  test.each([
    ["promote", { name: "e" }],
    ["demote", { name: "d" }],
    ["remove", { name: "d" }],
    ["replace", { oldName: "d", newName: "f", address: "f:7000" }],
  ])("%s is refused, naming it", (kind, fields) => {
    const refusal = decide(given, kind, fields);
    expect(show(refusal)).toBe("TRANSITION_IN_FLIGHT");
    expect(refusal).toMatchObject({ retryable: true, message: expect.stringContaining("`promote x` by admin") });
  });

  test.each([
    ["add", { name: "f", address: "f:7000" }],
    ["update", { name: "d", zone: "east" }],
    ["remove", { name: "e" }],
    ["policy", { policy: { targetVoters: 4 } }],
  ])("%s, which leaves the voters alone, is not", (kind, fields) => {
    expect(decide(given, kind, fields).roster).toBeDefined();
  });
});

test.each([
  ["a@x b@y c@z", "remove", { name: "c", belowTarget: true }, "ZONE_AT_RISK"],
  ["a@x b@y c@z", "update", { name: "c", zone: "X" }, "ZONE_AT_RISK"],
  ["a@x b@y c@z", "replace", { oldName: "c", newName: "d", address: "d:1", zone: "x" }, "ZONE_AT_RISK"],
  ["a@x b@y c@z", "replace", { oldName: "c", newName: "d", address: "d:1", zone: "z" }, "a@x b@y c@z +d@z!"],
  ["a@x b@x c@z", "remove", { name: "c", belowTarget: true }, "a@x b@x"],
])("with zone tolerance required of %s, %s %j gives %s", (roster, kind, fields, expected) => {
  expect(show(decide(situation(roster, { policy: { requireZoneTolerance: true } }), kind, fields))).toBe(expected);
  expect(show(decide(situation(roster), kind, fields))).not.toBe("ZONE_AT_RISK");
});

describe("revoking a lease", () => {
  const holders = [{ epoch: 7n, revoked: true }, { epoch: 8n }];
  function revoke(fields, held = holders, clusterVersion = 2) {
    const given = situation("a", { holders: held });
    given.roster.clusterVersion = clusterVersion;
    return decide(given, "revoke-lease", { lease: "job", ...fields });
  }

  test("names the epochs that it has reviewed, without those that are already running out", () => {
    expect([{}, { now: true }, { epoch: 7n }].map((fields) => revoke(fields).revocation?.epochs)).toEqual([
      [8n],
      [7n, 8n],
      undefined,
    ]);
  });

  test("is refused with no name, no holder, another holder, or before the upgrade", () => {
    expect([revoke({ lease: "" }), revoke({}, []), revoke({ epoch: 9n }), revoke({}, holders, 1)].map(show)).toEqual([
      "INVALID_REQUEST",
      "UNKNOWN_KEY",
      "STALE_EPOCH",
      "UPGRADE_NEEDED",
    ]);
  });
});
