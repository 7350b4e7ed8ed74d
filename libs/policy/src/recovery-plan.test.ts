import { describe, expect, it } from "vitest";
import { planRecovery } from "./recovery-plan.ts";

const member = (name, rest = {}) => ({
  name,
  address: `${name}:1`,
  disk: `disk-${name}`,
  voter: true,
  keys: 0,
  ...rest,
});

function report(name, rest = {}, voters = "abcde") {
  return {
    name,
    disk: `disk-${name}`,
    standing: "member",
    clusterId: "cluster",
    generation: "1",
    lastTerm: 2,
    lastIndex: 10,
    commitIndex: 10,
    voterSets: [[...voters]],
    members: [...voters].map((each) => member(each)),
    ...rest,
  };
}

const blank = (name) => report(name, { standing: "blank", clusterId: "", disk: "new", members: [], voterSets: [] });

function plan(reports, gone, { addresses = {}, nonVoters = "" } = {}) {
  return planRecovery(reports, {
    gone: [...gone],
    addresses: new Map(Object.entries(addresses)),
    nonVoters: [...nonVoters],
  });
}

describe("the furthest survivor", () => {
  it.each([
    ["the longer log", { lastIndex: 11 }],
    ["the later term, with a shorter log", { lastTerm: 3, lastIndex: 9 }],
    ["the later generation", { generation: "1798000000000000", lastTerm: 1, lastIndex: 1 }],
  ])("has %s", (_, lead) => {
    expect(plan([report("a"), report("b", lead)], "cde").peers.map(({ name }) => name)).toEqual(["b", "a"]);
  });

  it("may be a non-voter, and is never blank", () => {
    const { furthest, peers } = plan([blank("a"), report("b")], "cde", { nonVoters: "b", addresses: { b: "new:2" } });
    expect(furthest.name).toBe("b");
    expect(peers).toMatchObject([
      { name: "b", address: "new:2", nonVoter: true },
      { name: "a", address: "a:1", nonVoter: false },
    ]);
  });
});

it("counts as in doubt only what no survivor knows to have committed", () => {
  const reports = [report("a", { lastIndex: 14, commitIndex: 9 }), report("b", { lastIndex: 11, commitIndex: 11 })];
  expect(plan(reports, "cde").entriesInDoubt).toBe(3);
});

it.each([
  ["two of five", [report("a"), report("b")], "cde", true, false],
  ["three of five", [report("a"), report("b"), report("c")], "de", false, true],
  ["three of five, one of them wiped", [report("a"), report("b"), blank("c")], "de", true, false],
  ["two of four", [report("a", {}, "abcd"), report("b", {}, "abcd")], "cd", false, false],
  ["a quorum of only the new voters", [report("a", { voterSets: [[..."abc"], ["a"]] }, "a")], "bc", true, false],
])("judges loss and quorum with %s", (_, reports, gone, mayLose, quorum) => {
  const { mayLoseAcknowledged, warnings } = plan(reports, gone);
  expect([mayLoseAcknowledged, /still a quorum/.test(warnings.join())]).toEqual([mayLose, quorum]);
});

it("warns of a conflicting log, a learner that will vote, and keys left on a gone member", () => {
  const members = [member("a"), member("b", { voter: false }), member("c", { keys: 2 })];
  const { warnings } = plan([report("a", { lastTerm: 3, members }, "ac"), report("b", { lastIndex: 12 })], "c");
  expect(warnings).toEqual([
    expect.stringMatching(/b was a learner/),
    expect.stringMatching(/b's log conflicts with a's/),
    expect.stringMatching(/c is home to 2 keys.*member remove c --keys-to/),
  ]);
});

it.each([
  [[report("a")], "bc", {}, /no report for d, e.*--gone b,c,d,e/],
  [[report("a")], "abcde", {}, /a is named as gone, but has a report/],
  [[report("a")], "bcdex", {}, /x is named as gone, but is no member/],
  [[report("a"), report("a")], "bcde", {}, /two reports are of a/],
  [[report("a"), report("b", { clusterId: "other" })], "cde", {}, /different clusters/],
  [[blank("a")], "", {}, /no state to recover/],
  [[report("a")], "bcde", { nonVoters: "a" }, /at least one must vote/],
  [[report("a")], "bcde", { addresses: { x: "x:1" } }, /x has no report/],
  [[report("a"), report("b")], "cde", { addresses: { b: "A:1" } }, /a and b would both be at/],
  [[report("a"), blank("x")], "bcde", {}, /--address x=HOST:PORT/],
])("refuses a plan that does not add up (%#)", (reports, gone, choices, message) => {
  expect(() => plan(reports, gone, choices)).toThrow(message);
});

it("warns that a revocation may be lost only if the cluster has tokens and can have lost a change", () => {
  const warns = (survivors, gone, tokens) => {
    const reports = [...survivors].map((name) => report(name, { tokens }));
    return plan(reports, gone).warnings.some((warning) => warning.includes("token"));
  };
  expect([warns("ab", "cde", 3), warns("ab", "cde", undefined), warns("abc", "de", 3)]).toEqual([true, false, false]);
});
