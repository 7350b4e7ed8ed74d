import { expect, test } from "vitest";
import { toChange } from "./index.ts";
import { decide, show, situation } from "./testing/situation.ts";

const request = { oldName: "c", newName: "d", address: "d:7000" };

test("a replacement admits a held learner, swaps it in below the target too, and is then finished", () => {
  const given = situation("a b c", { policy: { targetVoters: 5 } });
  const first = decide(given, "replace", request);
  const second = decide({ ...given, roster: first.roster }, "replace", request);
  const third = decide({ ...given, roster: second.roster }, "replace", request);
  expect([first, second, third].map(show)).toEqual(["a b c +d!", "a b d", "no change"]);
  expect(second).toMatchObject({ awaits: "d", heir: "d", roster: first.goal });
  expect([first, second].map((step) => toChange(step, "replace", "c", {}).partial)).toEqual([true, false]);
});

test.each([
  ["adopts a learner", "a b c +d@east", { address: "" }, "a b c +d@east!"],
  ["only drops the outgoing voter if the incoming one votes", "a b c d", {}, "a b d"],
  ["takes the place of a voter whose reseat is unfinished", "a b +c!? +d!", {}, "a b d"],
  ["works at the limit of voters", "a b c +d! e f g h i j", {}, "a b d e f g h i j"],
  ["cannot reuse the outgoing address", "a b c", { address: "c:7000" }, "DUPLICATE_ADDRESS"],
  ["cannot contradict the incoming member", "a b c +d", { address: "other:1" }, "DUPLICATE_MEMBER"],
  ["needs the address of a newcomer", "a b c", { address: "" }, "UNKNOWN_MEMBER"],
  ["needs an outgoing member", "a b +d", {}, "UNKNOWN_MEMBER"],
  ["is not for a learner", "a b +c", {}, "INVALID_REQUEST"],
  ["is not for the member itself", "a b c", { newName: "C" }, "INVALID_REQUEST"],
])("a replacement %s", (_, roster, fields, expected) => {
  expect(show(decide(situation(roster), "replace", { ...request, ...fields }))).toBe(expected);
});
