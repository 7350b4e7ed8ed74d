import { JoinMode } from "@quorate/api/v1/roster";
import { describe, expect, test } from "vitest";
import { addressesToProbe } from "./index.ts";
import { clusterId, decide, diskOf, parse, profile, show, situation } from "./testing/situation.ts";

const c = { name: "c", address: "c:7000" };

describe("adding", () => {
  const members = { a: { address: "127.0.0.1:7001", controlEndpoint: "https://a.example" } };

  test.each([
    [c, "a +b +c"],
    [{ ...c, name: " C ", zone: "east", hold: true }, "a +b +c@east!"],
    [{ name: "b", address: "B:7000" }, "no change"],
    [{ name: "b", address: "b:7001" }, "DUPLICATE_MEMBER"],
    [{ name: "b", address: "b:7000", zone: "east" }, "DUPLICATE_MEMBER"],
    [{ name: "b", address: "b:7000", hold: true }, "DUPLICATE_MEMBER"],
    [{ ...c, address: "LOCALHOST:7001" }, "DUPLICATE_ADDRESS"],
    [{ ...c, controlEndpoint: "HTTPS://A.example:443/" }, "DUPLICATE_CONTROL_ENDPOINT"],
  ])("%j gives %s", (fields, expected) => {
    expect(show(decide(situation("a +b", { members }), "add", fields))).toBe(expected);
  });

  test.each([
    ["a node of another cluster", profile("c", { clusterId: "other" }), "DUPLICATE_CLUSTER"],
    ["a node of another name", profile("z"), "IDENTITY_MISMATCH"],
    ["a member, by another host name", profile("a", { clusterId, generation: 1n }), "DUPLICATE_ADDRESS"],
    ["a removed disk", profile("c", { clusterId, generation: 1n, retired: true }), "IDENTITY_MISMATCH"],
    ["a node of another generation", profile("c", { clusterId, generation: 2n }), "IDENTITY_MISMATCH"],
    ["a node in recovery", profile("c", { recovery: {} }), "IDENTITY_MISMATCH"],
  ])("the address of %s is refused", (_, occupant, expected) => {
    expect(show(decide(situation("a", { occupants: { "c:7000": occupant } }), "add", c))).toBe(expected);
  });

  test("records the disk that answers, or none", () => {
    const disk = (occupants) => decide(situation("a", { occupants }), "add", c).roster.members[1].disk;
    expect([disk({ "c:7000": profile("c") }), disk({})]).toEqual([diskOf("c"), ""]);
  });

  test("stops at 64 members", () => {
    const roster = (learners) => situation(["a", ...Array.from({ length: learners }, (_, at) => `+m${at}`)].join(" "));
    expect(decide(roster(62), "add", c).roster.members).toHaveLength(64);
    expect(show(decide(roster(63), "add", c))).toBe("LIMIT_EXCEEDED");
  });
});

describe("joining", () => {
  const join = { ...c, diskId: diskOf("c") };
  const moved = { ...join, address: "new:7000" };
  const called = profile("c", { clusterId, generation: 1n });

  test.each([
    ["a newcomer", "a", {}, join, "a +c"],
    ["a newcomer that asks for a hold", "a", {}, { ...join, hold: true }, "a +c!"],
    ["a newcomer when joiners are held", "a", { policy: { join: JoinMode.HELD } }, join, "a +c!"],
    ["a newcomer when joining is off", "a", { policy: { join: JoinMode.OFF } }, join, "JOIN_DISABLED"],
    ["a member when joining is off", "a c", { policy: { join: JoinMode.OFF } }, join, "no change"],
    ["a node of another cluster", "a", {}, { ...join, clusterId: diskOf("x") }, "DUPLICATE_CLUSTER"],
    ["a silent node that has been in the cluster", "a", {}, { ...join, clusterId }, "NODE_UNREACHABLE"],
    ["such a node once it answers", "a", { occupants: { "c:7000": called } }, { ...join, clusterId }, "a +c"],
    ["a demoted member with another zone", "a +c@east!", {}, { ...join, zone: "west" }, "no change"],
    ["a member with a new disk", "a c", {}, { ...join, diskId: diskOf("x") }, "IDENTITY_MISMATCH"],
    ["a copy of a member that runs", "a c", { occupants: { "c:7000": profile("c") } }, moved, "DUPLICATE_MEMBER"],
    ["a member awaited elsewhere", "a +c", { members: { c: { disk: "" } } }, moved, "DUPLICATE_MEMBER"],
  ])("%s", (_, roster, options, fields, expected) => {
    expect(show(decide(situation(roster, options), "join", fields))).toBe(expected);
  });

  test("records a newcomer's disk, and the new address of the same disk", () => {
    expect(decide(situation("a"), "join", join).roster.members[1].disk).toBe(diskOf("c"));
    const step = decide(situation("a c"), "join", moved);
    expect(step).toMatchObject({
      detail: "address changed",
      roster: { members: [{}, { address: "new:7000", voter: true }] },
    });
  });
});

describe("updating", () => {
  test.each([
    [{ name: "c", address: "new:1" }, "a b@east +c!"],
    [{ name: "c", hold: false }, "a b@east +c"],
    [{ name: "b", zone: "" }, "a b +c!"],
    [{ name: "b", zone: "east" }, "no change"],
    [{ name: "b", hold: true }, "INVALID_REQUEST"],
    [{ name: "b", address: "a:7000" }, "DUPLICATE_ADDRESS"],
    [{ name: "b", address: "wiped:1" }, "IDENTITY_MISMATCH"],
    [{ name: "z", zone: "east" }, "UNKNOWN_MEMBER"],
  ])("%j gives %s", (fields, expected) => {
    const occupants = { "wiped:1": profile("b", { disk: "new" }) };
    expect(show(decide(situation("a b@east +c!", { occupants }), "update", fields))).toBe(expected);
  });
});

test.each([
  ["add", c, ["c:7000"]],
  ["add", { name: "b", address: "new:1" }, []],
  ["update", { name: "b", address: "new:1" }, ["new:1"]],
  ["update", { name: "b", zone: "east" }, []],
  ["join", { name: "b", address: "new:1", diskId: diskOf("b") }, ["new:1", "b:7000"]],
  ["replace", { oldName: "b", newName: "c", address: "c:7000" }, ["c:7000"]],
  ["reseat", { name: "b" }, ["b:7000"]],
  ["remove", { name: "b" }, []],
])("%s %j probes %j", (kind, fields, addresses) => {
  expect(addressesToProbe(situation("a b").view, parse(kind, fields))).toEqual(addresses);
});
