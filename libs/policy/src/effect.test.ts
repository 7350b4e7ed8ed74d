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
