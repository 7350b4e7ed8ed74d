import { expect, test } from "vitest";
import { decide, diskOf, profile, show, situation } from "./testing/situation.ts";

const wiped = profile("c", { disk: "new" });

test("a voter stops voting before it changes disks, whatever the floor and the zones, and then votes again", () => {
  const given = situation("a@x b@y c@z", { policy: { requireZoneTolerance: true }, occupants: { "moved:1": wiped } });
  const steps = [];
  for (let { roster } = given; roster && steps.length < 5; roster = steps.at(-1).roster) {
    steps.push(decide({ ...given, roster }, "reseat", { name: "c", address: "moved:1" }));
  }
  expect(steps.map(show)).toEqual(["a@x b@y +c@z!?", "a@x b@y +c@z!?", "a@x b@y c@z", "no change"]);
  expect(steps.map((step) => step.roster?.members[2].disk)).toEqual([diskOf("c"), "new", "new", undefined]);
  expect(steps.map((step) => step.goal !== undefined)).toEqual([true, true, false, false]);
  expect(steps[2]).toMatchObject({ awaits: "c", roster: { members: [{}, {}, { address: "moved:1" }] } });
});

test("a learner takes its new disk in one step and keeps its hold", () => {
  const step = decide(situation("a +c!", { occupants: { "c:7000": wiped } }), "reseat", { name: "c" });
  expect(step).toMatchObject({ goal: undefined, roster: { members: [{}, { disk: "new", held: true }] } });
});

test.each([
  ["a stranger", "a b", {}, "UNKNOWN_MEMBER"],
  ["a member that is silent", "a b c", {}, "NODE_UNREACHABLE"],
  ["a member with no address", "a +c!", { members: { c: { address: "" } } }, "INVALID_REQUEST"],
  ["an address where another node answers", "a b c", { occupants: { "c:7000": profile("z") } }, "IDENTITY_MISMATCH"],
  ["the only voter", "c", { occupants: { "c:7000": wiped } }, "LAST_VOTER"],
])("reseating %s is refused", (_, roster, options, expected) => {
  expect(show(decide(situation(roster, options), "reseat", { name: "c" }))).toBe(expected);
});
