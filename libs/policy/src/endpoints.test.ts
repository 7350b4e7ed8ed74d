import { Health } from "@quorate/api/v1/roster";
import { describe, expect, test } from "vitest";
import { statusOf } from "./index.ts";
import { decide, diskOf, down, profile, situation } from "./testing/situation.ts";

const url = "https://c.example";
const join = { name: "c", address: "c:7000", diskId: diskOf("c"), controlEndpoint: url };
const reporting = (controlEndpoint, identity) => ({ "c:7000": { ...profile("c", identity), controlEndpoint } });

describe.each([
  ["a newcomer", "a", {}],
  ["a member that has none", "a c", {}],
  ["a member whose disk is not yet known", "a +c", { c: { disk: "" } }],
])("the endpoint in the join of %s", (_, roster, members) => {
  function stored(occupants) {
    const before = situation(roster, { members, occupants });
    return (decide(before, "join", join).roster ?? before.roster).members[1].controlEndpoint;
  }

  test("is stored as its node reports it", () => {
    expect(stored(reporting("https://C.example/"))).toBe("https://C.example/");
  });

  test.each([
    ["nothing answers", {}],
    ["its node reports none", reporting("")],
    ["its node reports another", reporting("https://real.example")],
    ["another disk reports it", reporting(url, { disk: diskOf("x") })],
  ])("is not stored if %s", (_, occupants) => {
    expect(stored(occupants)).toBe("");
  });
});

test("a made-up member cannot keep an endpoint from the node that has it", () => {
  const squatter = { name: "x", address: "x:7000", diskId: diskOf("x"), controlEndpoint: url };
  const { roster } = decide(situation("a"), "join", squatter);
  const step = decide({ ...situation("a", { occupants: reporting(url) }), roster }, "join", join);
  expect(step.roster?.members.map(({ controlEndpoint }) => controlEndpoint)).toEqual(["", url, ""]);
});

test.each([
  ["a learner that is silent", 0, "a +c", {}, down, ""],
  ["a learner that has yet to answer", 0, "a +c", {}, { health: Health.CATCHING_UP }, ""],
  ["a learner at another node's address", 0, "a +c", {}, { health: Health.DISK_LOST, softwareVersion: "0.1.0" }, ""],
  ["a learner that catches up", 0, "a +c", {}, { health: Health.CATCHING_UP, softwareVersion: "0.1.0" }, url],
  ["a healthy learner", 0, "a +c", {}, {}, url],
  ["a silent learner that an administrator added", 0, "a +c", { disk: "" }, down, url],
  ["a silent voter", 0, "a c", {}, down, url],
  ["a silent learner after the upgrade", 2, "a +c", {}, down, url],
])("what status shows of the stored endpoint of %s", (_, clusterVersion, roster, member, progress, expected) => {
  const members = { c: { controlEndpoint: url, ...member } };
  const { view } = situation(roster, { clusterVersion, members, progress: { c: progress } });
  expect(statusOf(view).members[1].controlEndpoint).toBe(expected);
});
