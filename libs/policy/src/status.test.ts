import { Health, Phase, Promotion, Role } from "@quorate/api/v1/roster";
import { expect, test } from "vitest";
import { staticStatus, statusOf } from "./index.ts";
import { down, situation } from "./testing/situation.ts";

const status = (roster, options) => statusOf(situation(roster, options).view);
const swap = (phase) => ({ phase, oldVoters: [..."abc"], newVoters: [..."abz"] });
const leaving = { health: Health.UNSPECIFIED, problem: "it is being removed" };

test.each([
  ["a z", {}, ""],
  ["a b c +z!", { transition: swap(Phase.JOINT) }, "it is being promoted"],
  ["a +z", { progress: { z: leaving } }, "it is being removed"],
  ["a +z!", {}, "held: only a command promotes it"],
  ["a +z!?", {}, "its reseat is unfinished: run `quorate member reseat z`"],
  ["a +z", { progress: { z: { health: Health.CATCHING_UP, lag: 1200n } } }, "1,200 entries behind"],
  ["a +z", { progress: { z: { ...down, lag: 1n } } }, "no answer (1 entry behind)"],
  ["a +z", { policy: { promotion: Promotion.MANUAL } }, "promotion is manual"],
  ["a b c +z", {}, "target reached (3 voters)"],
  ["a +z", { policy: { targetVoters: 1 } }, "target reached (1 voter)"],
  ["a +b +z", {}, "waiting its turn: learners are promoted one at a time"],
  ["a +z", { progress: { z: { health: Health.UNSPECIFIED } } }, ""],
  [
    "a@w b@x c@y +z@y",
    { policy: { targetVoters: 5, requireZoneTolerance: true } },
    "as a voter it would cost the cluster its zone tolerance",
  ],
])("status says why z is not promoted in %s (case %#)", (roster, options, because) => {
  expect(status(roster, options).members.at(-1).notPromotedBecause).toBe(because);
});

test.each([
  ["five healthy voters", "a b c d e", {}, 2],
  ["four voters and a learner", "a b c d +e", {}, 1],
  ["five voters, one of them dead", "a b c d e", { progress: { e: down } }, 1],
  ["a lost quorum", "a b c", { progress: { b: down, c: down } }, 0],
  ["the weaker side of a transition", "a b c", { transition: { oldVoters: [..."abc"], newVoters: [..."ab"] } }, 0],
  ["a replace whose old voter is down", "a b c +z", { progress: { c: down }, transition: swap(Phase.JOINT) }, 0],
  [
    "a replace that has let its old voter go",
    "a b c +z",
    { progress: { c: leaving }, transition: swap(Phase.FINAL) },
    1,
  ],
])("the failure tolerance of %s", (_, roster, options, tolerance) => {
  expect(status(roster, options).failureTolerance).toBe(tolerance);
});

test.each([
  ["a@x b@y c@z", {}, true],
  ["a@x b@y c@z", { progress: { c: down } }, false],
  ["a@x b@y c@w +z@w", { progress: { c: leaving }, transition: swap(Phase.FINAL) }, true],
  ["a@x b@y c@w +z@w", { progress: { c: leaving, z: down }, transition: swap(Phase.FINAL) }, false],
  ["a@x b@y c@w +z@w", { transition: swap(Phase.JOINT) }, true],
  ["a@x b@y c@w +z@w", { progress: { z: down }, transition: swap(Phase.JOINT) }, false],
  ["a@x b@y c@w +z@w", { progress: { c: down }, transition: swap(Phase.JOINT) }, false],
  ["a@x b@X c@z", {}, false],
  ["a b c", {}, false],
  ["a@x b@x c@y d@y e@z", {}, true],
])("whether %s survives the loss of a zone (case %#)", (roster, options, survives) => {
  expect(status(roster, options).survivesZoneLoss).toBe(survives);
});

test("a pause in lease grants is a warning that names the way out", () => {
  expect(status("a").warnings).toEqual([]);
  expect(status("a", { leasesPaused: true }).warnings).toEqual([expect.stringContaining("quorate lease resume")]);
});

test("a static roster is served in order of name, with no health", () => {
  const peers = ["b", "a"].map((name) => ({ name, address: `${name}:1`, nonVoter: name === "b" }));
  expect(staticStatus(peers).members).toMatchObject([
    { name: "a", role: Role.VOTER, health: Health.UNSPECIFIED },
    { name: "b", role: Role.LEARNER, held: true },
  ]);
});
