import { expect, test } from "vitest";
import { effectOf } from "./index.ts";
import { decide, down, profile, situation } from "./testing/situation.ts";

function effect(roster, kind, fields, options) {
  const given = situation(roster, options);
  return effectOf(given, decide(given, kind, fields));
}

test("a removal warns of lower tolerance, an even count and a lost zone", () => {
  expect(effect("a@x b@y c@z", "remove", { name: "c", belowTarget: true })).toMatchObject({
    rosterVersion: 4n,
    oldVoters: [..."abc"],
    newVoters: [..."ab"],
    warnings: [
      "failure tolerance falls from 1 to 0",
      "an even number of voters: 2 tolerate no more failures than 1",
      "the cluster no longer survives the loss of any one zone",
    ],
  });
});

test.each([
  ["replace", { oldName: "c", newName: "d", address: "d:7000" }, "abd"],
  ["reseat", { name: "c" }, "abc"],
])("%s of a dead voter shows where the whole command ends", (kind, fields, voters) => {
  const options = { progress: { c: down }, occupants: { "c:7000": profile("c", { disk: "new" }) } };
  const expected = { newVoters: [...voters], oldFailureTolerance: 0, newFailureTolerance: 1, warnings: [] };
  expect(effect("a b c", kind, fields, options)).toMatchObject(expected);
});

test("a command that leaves the voters alone warns of nothing", () => {
  expect(effect("a b", "add", { name: "c", address: "c:1" })).toMatchObject({ noChange: false, warnings: [] });
  expect(effect("a b", "promote", { name: "b" })).toMatchObject({ noChange: true, warnings: [] });
});

test.each([
  ["add", { name: "d", address: "d:7000" }],
  ["replace", { oldName: "c", newName: "d", address: "d:7000" }],
])("a dry run of %s warns if nothing answers at the address", (kind, fields) => {
  const warnings = (occupants) => effect("a b c", kind, { ...fields, dryRun: true }, { occupants }).warnings;
  expect(warnings({})).toEqual([expect.stringContaining("nothing answers at d:7000")]);
  expect(warnings({ "d:7000": profile("d") })).toEqual([]);
});

test.each([
  ["a b c", "leaves 2 voters, below the target of 3"],
  ["a b c d", "leaves 3 voters"],
])("in %s, a replacement by a voter warns that it %s", (roster, left) => {
  const { warnings } = effect(roster, "replace", { oldName: "c", newName: "b" });
  expect(warnings).toContain(`b votes already, so this only removes c, and ${left}`);
});

test("a transfer warns only if the preferred zone will take leadership back", () => {
  const warnings = (roster) =>
    effect(roster, "transfer", { name: "b" }, { policy: { preferredLeaderZone: "x" } }).warnings;
  expect(warnings("a@x b@y c@z")).toEqual([expect.stringContaining('b is outside the preferred zone "x"')]);
  expect(warnings("a@y b@X c@z")).toEqual([]);
  expect(warnings("a@y b@y c@x^")).toEqual([]);
});

test("only the change that spells a zone in a second way warns of it", () => {
  const warnings = (roster, zone) => effect(roster, "update", { name: "c", zone }).warnings;
  expect(warnings("a@x b@x c@y", "X")).toEqual(['the zones "X" and "x" differ only in case, and count as one']);
  expect(warnings("a@x b@X c@y", "z")).toEqual([]);
});

test("only the change that gives a vote to a member with no zone warns of it, and only beside zones", () => {
  const warnings = (roster) => effect(roster, "replace", { oldName: "c", newName: "d", address: "d:1" }).warnings;
  expect(warnings("a@x b@y c@z")).toEqual([expect.stringMatching(/^d votes with no zone.*update d --zone/)]);
  expect(warnings("a b c")).toEqual([]);
  expect(warnings("a b@y c@z +d@z")).toEqual([]);
});

test("a policy change tells what automation will do next", () => {
  const warnings = (roster, options) => effect(roster, "policy", { policy: { targetVoters: 5 } }, options).warnings;
  expect(warnings("a b c +d +e")).toEqual(["automation will follow this by promoting d, then promoting e"]);
  expect(warnings("a b c +d! +e", { progress: { e: down } })).toEqual([]);
});
