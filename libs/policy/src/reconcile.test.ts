import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { Health, Promotion } from "@quorate/api/v1/roster";
import { describe, expect, test } from "vitest";
import { fingerprintOf, reconcile } from "./index.ts";
import { down, parse, show, situation, transition } from "./testing/situation.ts";

const steadyMs = 5000;

function next(roster, options) {
  const proposal = reconcile(situation(roster, options).view, steadyMs);
  return proposal ? show({ roster: proposal.change.roster, successor: proposal.successor }) : "nothing";
}

describe("promotion", () => {
  const zoned = (targetVoters) => ({ policy: { targetVoters, requireZoneTolerance: true } });

  test.each([
    ["takes one learner at a time", "a +b +c", {}, "a b +c"],
    ["passes over a held learner", "a +b! +c", {}, "a +b! c"],
    ["passes over one that is behind", "a +b +c", { progress: { b: { health: Health.CATCHING_UP } } }, "a +b c"],
    ["passes over one that is silent", "a +b", { progress: { b: down } }, "nothing"],
    ["stops at the target, where a failed voter counts", "a b c +d", { progress: { c: down } }, "nothing"],
    ["keeps the place of a voter that is being reseated", "a b +c!? +d", {}, "nothing"],
    ["never demotes above the target", "a b c d", {}, "nothing"],
    ["waits for a transition", "a +b", { transition }, "nothing"],
    ["is off in manual mode", "a +b", { policy: { promotion: Promotion.MANUAL } }, "nothing"],
    ["picks the emptiest zone", "a@x b@y +c@X +d@z", {}, "a@x b@y +c@X d@z"],
    ["goes through four voters to five", "a@x b@y c@z +d@x +e@y", zoned(5), "a@x b@y c@z d@x +e@y"],
    ["keeps zone tolerance if the fifth would not restore it", "a@x b@y c@z +d@x +e@x", zoned(5), "nothing"],
    ["keeps zone tolerance if there is no room for a fifth", "a@x b@y c@z +d@x +e@y", zoned(4), "nothing"],
  ])("%s", (_, roster, options, expected) => {
    expect(next(roster, options)).toBe(expected);
  });

  test("is the autopilot's, rests on the roster that it saw, and is identical to the command by hand", () => {
    const origin = { actor: "system:autopilot", fingerprint: fingerprintOf(parse("promote", { name: "b" })) };
    const proposal = reconcile(situation("a +b").view, steadyMs);
    expect(proposal).toMatchObject({ rosterIndex: 9n, change: { command: "promote", target: "b", origin } });
  });
});

describe("self-healing", () => {
  const failed = (silentMs, policy) => ({
    policy: { replaceFailedAfter: durationFromMs(10_000), ...policy },
    progress: { c: { ...down, silentMs } },
  });

  test.each([
    ["swaps a failed voter for a learner, and holds it", "a b c +d", failed(10_000n), "a b +c! d"],
    ["waits for the threshold", "a b c +d", failed(9999n), "nothing"],
    ["is off by default", "a b c +d", { progress: failed(10n ** 9n).progress }, "nothing"],
    ["is off in manual mode", "a b c +d", failed(10_000n, { promotion: Promotion.MANUAL }), "nothing"],
    ["never shrinks the roster for want of a spare", "a b c +d!", failed(10_000n), "nothing"],
    ["leaves a failed learner alone", "a b +c d +e", failed(10_000n), "nothing"],
    ["refills the failed zone", "a@x b@y c@z +d@x +e@z", failed(10_000n), "a@x b@y +c@z! +d@x e@z"],
    ["keeps required zone tolerance", "a@x b@y c@z +d@x", failed(10_000n, { requireZoneTolerance: true }), "nothing"],
  ])("%s", (_, roster, options, expected) => {
    expect(next(roster, options)).toBe(expected);
  });
});

test.each([
  ["moves to a voter there that has been steady", "a@x b@y c@y", 5000n, "c leads"],
  ["waits until one has", "a@x b@y c@y", 4999n, "nothing"],
  ["stays if it is there", "a@y b@x c@y", 5000n, "nothing"],
  ["never moves to a learner", "a@x b@x +c@y! d@x", 5000n, "nothing"],
])("with a preferred zone, leadership %s", (_, roster, steady, expected) => {
  expect(next(roster, { policy: { preferredLeaderZone: "Y" }, progress: { c: { steadyMs: steady } } })).toBe(expected);
});
