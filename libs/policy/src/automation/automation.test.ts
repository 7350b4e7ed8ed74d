import { Health, Promotion } from "@quorate/api/v1/roster";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { reconcile, statusOf } from "../index.ts";
import { decide, down, show, situation } from "../testing/situation.ts";

const failed = { ...down, silentMs: 20_000n };
const healing = { replaceFailedAfter: { seconds: 10n, nanos: 0 } };

/** Every member has been healthy for a minute, unless `progress` says otherwise. */
function steady(spec, options = {}) {
  const given = situation(spec, options);
  for (const each of given.view.progress) if (!options.progress?.[each.name]) each.steadyMs = 60_000n;
  return given;
}

function next({ view }) {
  const proposal = reconcile(view, 5000);
  return proposal ? show({ ...proposal.change, successor: proposal.successor }) : "nothing";
}

/** The rosters that automation goes through. */
function settle({ view }) {
  const rosters = [];
  for (let proposal = reconcile(view, 5000); proposal && rosters.length < 20; proposal = reconcile(view, 5000)) {
    view.roster = proposal.change.roster;
    rosters.push(view.roster);
  }
  return rosters;
}

describe("leadership", () => {
  test.each([
    ["a^ b^ c", {}, "c leads"],
    ["a^ b^ c", { c: down }, "nothing"],
    ["a~ b^ c", { c: down }, "b leads"],
    ["a^ b~ c~", {}, "nothing"],
  ])("in %s with %j: %s", (spec, progress, expected) => {
    expect(next(situation(spec, { progress }))).toBe(expected);
  });

  test("stays with a never-lead voter for a reason that status gives", () => {
    const said = (spec, progress) => statusOf(situation(spec, { progress }).view).automation;
    const serves = "a, which never leads, serves until a voter that may lead";
    expect(said("a^ b^ c", { c: down })).toEqual([`${serves} has caught up`]);
    expect(said("a^ b^ c~", {})).toEqual([`${serves} is out of maintenance`]);
  });

  test("is not given to a voter that must not lead, even in the preferred zone", () => {
    expect(next(steady("a@x b@y^ c@x", { policy: { preferredLeaderZone: "y" } }))).toBe("nothing");
    const given = situation("a b^ c~ d");
    expect(["b", "c", ""].map((name) => show(decide(given, "transfer", { name })))).toEqual([
      "NEVER_LEADS",
      "NEVER_LEADS",
      "d leads",
    ]);
  });

  test.each([
    ["update", { name: "a", neverLead: true }],
    ["demote", { name: "a", belowTarget: true }],
    ["replace", { oldName: "a", newName: "c", neverLead: true }],
  ])("stays possible: %s is refused for the last voter that may lead", (kind, fields) => {
    expect(show(decide(situation("a b^ +c!"), kind, fields))).toBe("NEVER_LEADS");
  });
});

describe("maintenance", () => {
  const maintain = (spec, name, progress = {}) =>
    show(decide(situation(spec, { progress }), "maintain", { name, duration: { seconds: 60n } }));

  test("moves leadership first, and is refused unless the rest are a quorum", () => {
    expect([maintain("a b^ c", "a"), maintain("a b c", "b"), maintain("a b~ c d e", "c")]).toEqual([
      "c leads",
      "a b~ c",
      "a b~ c~ d e",
    ]);
    const refused = [maintain("a b~ c", "c"), maintain("a b c", "b", { c: down }), maintain("a", "a")];
    expect(refused).toEqual(refused.map(() => "QUORUM_AT_RISK"));
  });

  test("waits for a voter that is catching up only if the quorum would rest on it", () => {
    const progress = { c: { health: Health.CATCHING_UP } };
    const awaited = (spec) =>
      decide(situation(spec, { progress }), "maintain", { name: "b", duration: { seconds: 60n } });
    expect([awaited("a b c"), awaited("a b c d e")]).toMatchObject([{ awaits: "c" }, { awaits: undefined }]);
  });

  test("guards a later change of voters, keeps automation away, and ends by itself", () => {
    expect(show(decide(situation("a b~ c"), "demote", { name: "c", belowTarget: true }))).toBe("QUORUM_AT_RISK");
    expect(next(steady("a b~ c +d", { policy: healing, progress: { b: failed } }))).toBe("nothing");
    expect(next(steady("a b +c~"))).toBe("nothing");
    expect([59_999n, 60_000n].map((clockMs) => next(situation("a b~ c", { clockMs })))).toEqual(["nothing", "a b c"]);
  });
});

describe("rebalancing", () => {
  const policy = { rebalanceZones: true, ...healing };

  test("takes back a voter that self-healing held once it is steady, and never one that an operator held", () => {
    const outage = steady("a@x b@y c@z +d@x", { policy, progress: { c: failed } });
    const { members } = reconcile(outage.view, 5000).change.roster;
    const back = (progress) => steady("a@x b@y +c@z! d@x", { policy, members: { c: members[2] }, progress });
    expect([next(back({ c: { steadyMs: 9000n } })), next(back({}))]).toEqual(["nothing", "a@x b@y c@z +d@x"]);
    const held = decide(back({}), "update", { name: "c", hold: true }).roster;
    expect(reconcile({ ...back({}).view, roster: held }, 5000)).toBeUndefined();
  });

  test("comes to rest at the best spread and the target, from any roster", () => {
    const zones = ["x", "y", "z", "w"];
    const member = fc.tuple(fc.constantFrom(...zones), fc.boolean());
    const squares = (counts) => counts.reduce((sum, count) => sum + count * count, 0);
    const property = fc.property(
      fc.array(member, { maxLength: 8 }),
      fc.integer({ min: 1, max: 7 }),
      (others, target) => {
        const words = others.map(([zone, voter], at) => `${voter ? "" : "+"}m${at}@${zone}`);
        const given = steady(["a@x", ...words].join(" "), {
          policy: { rebalanceZones: true, demoteExtraVoters: true, targetVoters: target },
        });
        expect(settle(given).length).toBeLessThan(20);
        const { members } = given.view.roster;
        const count = (zone, voters) => members.filter((each) => each.zone === zone && (each.voter || !voters)).length;
        const best = zones.map(() => 0);
        for (let seats = Math.min(target, members.length); seats > 0; seats--) {
          const open = [...zones.keys()].filter((at) => best[at] < count(zones[at], false));
          best[open.sort((a, b) => best[a] - best[b])[0]]++;
        }
        expect(members.filter(({ voter }) => voter)).toHaveLength(Math.min(target, members.length));
        expect(squares(zones.map((zone) => count(zone, true)))).toBe(squares(best));
      },
    );
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

test("extra voters are demoted one at a time, a failed one first, and zone tolerance is back at the end", () => {
  const policy = { demoteExtraVoters: true, requireZoneTolerance: true };
  const rosters = settle(steady("a@x b@x c@y d@y e@z", { policy, progress: { c: down } }));
  expect(rosters.map((roster) => show({ roster }))).toEqual(["a@x b@x +c@y d@y e@z", "a@x +b@x +c@y d@y e@z"]);
});

test.each([
  [
    "a@x b@y c@z +d@x",
    { ...healing, requireZoneTolerance: true },
    { c: failed },
    "require_zone_tolerance refuses",
    true,
  ],
  ["a b c", healing, { c: failed }, "add a healthy learner", true],
  ["a b c +d", healing, { c: down }, "until c has been silent for 10 s", false],
  ["a b", {}, {}, "promotion waits for a healthy learner", false],
  ["a@x b@x c@y +d@z", { rebalanceZones: true }, { d: down }, "waits for d to be steadily healthy", false],
  ["a@x b@x c@y +d@z!", { rebalanceZones: true }, {}, "d, which is held", false],
  ["a b c d", { demoteExtraVoters: true, promotion: Promotion.MANUAL }, {}, "promotion is manual", true],
  [
    "a@x b@y c@z",
    { demoteExtraVoters: true, requireZoneTolerance: true, targetVoters: 1 },
    {},
    "above the target",
    true,
  ],
])("status says what holds automation up in %s (%#)", (spec, policy, progress, words, isWarning) => {
  const given = steady(spec, { policy, progress });
  const { automation, warnings } = statusOf(given.view);
  expect([next(given), automation]).toEqual(["nothing", [expect.stringContaining(words)]]);
  expect(warnings).toEqual(isWarning ? automation : []);
});
