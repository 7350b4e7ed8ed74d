import { Reason } from "@quorate/api/v1/errors";
import { Health, Promotion, Role } from "@quorate/api/v1/roster";
import { isRefusal } from "@quorate/state";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compareRoster, reconcile } from "../index.ts";
import { decide, down, parse, profile, show, situation } from "../testing/situation.ts";

const manual = { promotion: Promotion.MANUAL };

/** In the notation of `situation`, where `*` leaves the role out. */
function declare(spec, more = {}) {
  const members = spec.split(" ").map((word) => {
    const [, mark, name, zone, marks] = /^([+*]?)(\w+)(?:@(\w+))?([!^]*)$/.exec(word);
    const role = { "": Role.VOTER, "+": Role.LEARNER, "*": Role.UNSPECIFIED }[mark];
    const flag = (sign) => marks.includes(sign) || undefined;
    return { name, address: `${name}:7000`, zone, role, hold: flag("!"), neverLead: flag("^") };
  });
  return { roster: { members, ...more }, prune: true };
}

const answering = (...names) => Object.fromEntries(names.map((name) => [`${name}:7000`, profile(name)]));

/** Takes each step as a cluster would. `isUp` says whether a member answers at its address. */
function run(start, request, isUp = () => true) {
  const steps = [];
  for (let given = start; steps.length < 10; ) {
    const step = decide(given, "apply", request);
    if (isRefusal(step) || !step.roster) return { steps, end: step, given };
    steps.push(step);
    const progress = step.roster.members.map((member) => ({
      ...given.view.progress.find(({ name }) => name === member.name),
      ...{ name: member.name, lag: 0n, steadyMs: 9000n },
      health: isUp(member) ? Health.HEALTHY : Health.UNREACHABLE,
    }));
    const leader = step.roster.members.find((member) => member.voter && isUp(member))?.name;
    given = { ...given, roster: step.roster, view: { ...given.view, roster: step.roster, progress, leader } };
  }
  throw new Error("the plan does not end");
}

test("new voters are admitted as held learners, and then all are swapped in one step, with their heirs", () => {
  const heirs = [{ member: "a", heir: "d" }];
  const start = situation("a b c", { occupants: answering("d", "e", "f"), progress: { a: { keys: 5n } } });
  const { steps } = run(start, declare("d e f^", { heirs }));
  expect(steps.map(show)).toEqual(["a b c +d! +e! +f!^", "d e f^"]);
  expect(steps.map((step) => [step.roster.application?.actor, step.heirs.length])).toEqual([
    ["admin", 0],
    [undefined, 1],
  ]);
  expect(steps[0].plan.map(({ voters, failureTolerance }) => `${voters} ${failureTolerance}`)).toEqual([
    "a,b,c 1",
    "d,e,f 1",
  ]);
  expect(steps[0].plan.map(({ changes }) => changes.at(-1))).toEqual(["add f as a held learner", "keys of a to d"]);
  expect(steps[1].detail).toBe("promote d; promote e; promote f; remove a; remove b; remove c; keys of a to d");
});

test("members without a role fill the target, as automatic promotion would have them", () => {
  const start = situation("a@x", { occupants: answering("b", "c", "d") });
  expect(show(run(start, declare("*a *b@x *c@y *d@z")).steps.at(-1))).toBe("a@x +b@x c@y d@z");
});

test("a learner in maintenance gets a vote only if the file says so", () => {
  const apply = (given, spec) => show(decide(situation(given), "apply", declare(spec)));
  expect(apply("a b +c~", "*a *b *c")).toBe("no change");
  expect(apply("a b +c~ +d", "*a *b *c *d")).toBe("a b +c~ d");
  expect(apply("a b +c~", "a b c")).toBe("a b c~");
});

test("what is omitted stays: fields, and without prune, members", () => {
  const start = situation("a@x^ b c +d!");
  const step = decide(start, "apply", { ...declare("*a b"), prune: false });
  expect([show(step), step.warnings[0]]).toEqual(["no change", expect.stringContaining("c, d")]);
  expect(compareRoster(start.roster, parse("apply", declare("*a b c@y")).request).differences).toEqual([
    "update c: zone changed",
    "remove d",
  ]);
});

test("a declared hold takes over from self-healing's, and an omitted one leaves that as it is", () => {
  const members = { d: { heldByHealing: true } };
  const start = situation("a@x b@x c@y +d@z!", { members, policy: { rebalanceZones: true } });
  expect(show(decide(start, "apply", declare("a b c +d")))).toBe("no change");
  const { steps, given } = run(start, declare("a b c +d!"));
  expect(steps.map(({ detail }) => detail)).toEqual(["update d: held"]);
  expect(reconcile(given.view, 0)).toBeUndefined();
});

describe("automation may change the roles that a file leaves out", () => {
  test("so the file can be edited while a zone is out", () => {
    const options = {
      members: { c: { heldByHealing: true } },
      progress: { c: down },
      policy: { rebalanceZones: true },
    };
    const outage = situation("a@x b@y +c@z! d@x", options);
    const apply = (spec) => show(decide(outage, "apply", declare(spec, { policy: { maxKeys: 5000 } })));
    expect(apply("*a b *c *d")).toBe("a@x b@y +c@z! d@x");
    expect([apply("a b *c *d"), apply("*a b +c *d")]).toEqual(["INVALID_REQUEST", "INVALID_REQUEST"]);
  });

  test("so the file can lower the target, unless a declared voter could be among the extra ones", () => {
    const start = situation("a@x b@x c@y d@y e@z", { policy: { targetVoters: 5, demoteExtraVoters: true } });
    const apply = (spec, targetVoters) => show(decide(start, "apply", declare(spec, { policy: { targetVoters } })));
    expect([apply("*a *b *c *d *e", 1), apply("*a *b *c *d e", 3)]).toEqual(Array(2).fill("a@x b@x c@y d@y e@z"));
    expect([apply("*a *b *c *d e", 2), apply("a *b *c *d *e", 4)]).toEqual(Array(2).fill("INVALID_REQUEST"));
  });
});

test("a mark on the leader comes with the change of voters, so that leadership moves once", () => {
  const { steps } = run(situation("a b c", { occupants: answering("d") }), declare("a^ c d"));
  expect(steps.map(show)).toEqual(["a b c +d!", "a^ c d"]);
});

describe("while an apply is under way", () => {
  const midway = (progress = {}) => {
    const given = situation("a b +d! +e", { progress });
    given.roster.application = { fingerprint: "f", actor: "admin", traceparent: "" };
    return given;
  };

  test("it waits for a learner that has gone quiet, and automation waits for it", () => {
    expect(decide(midway({ d: down }), "apply", declare("a b d +e")).awaits).toBe("d");
    expect(reconcile(midway().view, 0)).toBeUndefined();
  });

  test("another is refused", () => {
    const other = { ...midway(), caller: { fingerprint: "g" } };
    const refusal = decide(other, "apply", declare("a b +d! +e!"));
    expect([show(refusal), refusal.message]).toEqual(["TRANSITION_IN_FLIGHT", expect.stringContaining("--prune")]);
  });
});

test.each([
  ["a b c", {}, declare("a b"), "BELOW_TARGET", "targetVoters: 2"],
  ["a b c", { policy: { targetVoters: 5 } }, declare("a b c +d"), "BELOW_TARGET", "would promote d"],
  ["a b c +d", { policy: { demoteExtraVoters: true } }, declare("a b c d"), "INVALID_REQUEST", "demoteExtraVoters"],
  ["a@x b@y c@z", { policy: { requireZoneTolerance: true } }, declare("a b c@y"), "ZONE_AT_RISK", "one zone"],
  [
    "a@x b@x +c@y",
    { policy: { targetVoters: 2, rebalanceZones: true } },
    declare("a b +c +d"),
    "INVALID_REQUEST",
    "swap",
  ],
  ["a b c", {}, declare("a b d"), "NODE_UNREACHABLE", "nothing answers at d:7000"],
  ["a b c", { policy: manual, progress: { b: down } }, declare("a b"), "QUORUM_AT_RISK", "without b"],
  ["a b~ c", { policy: manual }, declare("a b"), "QUORUM_AT_RISK", "b in maintenance"],
  ["a b c", {}, declare("a^ b^ c^"), "NEVER_LEADS", "never-lead"],
  ["a +b +c", { policy: manual, progress: { c: { keys: 2n } } }, declare("a"), "MEMBER_OWNS_KEYS", "c is home to 2"],
  ["a", { policy: manual }, declare("+a"), "LAST_VOTER", "no voter"],
  ["a", {}, declare("a a"), "INVALID_REQUEST", "declared twice"],
  ["a", { clusterVersion: 1 }, declare("a"), "UPGRADE_NEEDED", "version 2"],
])("from %s, a goal is refused before any step (%#)", (spec, options, request, reason, words) => {
  const refusal = decide(situation(spec, options), "apply", request);
  expect([show(refusal), refusal.message]).toEqual([reason, expect.stringContaining(words)]);
});

test("between any two rosters, a plan arrives within the tolerance rule, or is refused for a cause before it starts", () => {
  const role = fc.constantFrom("voter", "voter", "learner", "absent");
  const rarely = fc.nat(5).map((draw) => draw === 0);
  const machine = fc.record({
    ...{ before: role, after: role, zone: fc.constantFrom("x", "y", "z") },
    ...{ dead: rarely, neverLead: rarely, moves: rarely, movedAlready: fc.boolean() },
  });
  const seen = new Map();
  const property = fc.property(fc.array(machine, { minLength: 1, maxLength: 16, size: "max" }), (drawn) => {
    const all = drawn.map((each, at) => ({ ...each, name: `m${String(at).padStart(2, "0")}` }));
    const [before, after] = ["before", "after"].map((when) => all.filter((each) => each[when] !== "absent"));
    const [oldVoters, newVoters] = ["before", "after"].map((when) => all.filter((each) => each[when] === "voter"));
    const oldAddress = ({ name }) => `${name}:7000`;
    const newAddress = ({ name, moves }) => `${name}:${moves ? 7001 : 7000}`;
    const runsAt = (each) => (each.dead ? "" : each.movedAlready ? newAddress(each) : oldAddress(each));
    const isUp = ({ name, address }) => runsAt(all.find((each) => each.name === name)) === address;
    const spare = (voters) => voters.filter(isUp).length - Math.floor(voters.length / 2) - 1;
    const start = spare(oldVoters.map((each) => ({ ...each, address: oldAddress(each) })));
    const goal = spare(newVoters.map((each) => ({ ...each, address: newAddress(each) })));
    fc.pre(start >= 0 && oldVoters.length <= 9 && after.length > 0);

    const given = situation(
      before.map((each) => `${each.before === "voter" ? "" : "+"}${each.name}@${each.zone}`).join(" "),
      {
        policy: manual,
        progress: Object.fromEntries(before.map((each) => [each.name, runsAt(each) === oldAddress(each) ? {} : down])),
        occupants: Object.fromEntries(all.filter(runsAt).map((each) => [runsAt(each), profile(each.name)])),
      },
    );
    const members = after.map((each) => ({
      ...{ name: each.name, address: newAddress(each), zone: each.zone, neverLead: each.neverLead },
      role: each.after === "voter" ? Role.VOTER : Role.LEARNER,
    }));
    const { steps, end, given: last } = run(given, { roster: { members }, prune: true }, isUp);

    const causes = {
      LAST_VOTER: newVoters.length === 0,
      LIMIT_EXCEEDED: newVoters.length > 9,
      NEVER_LEADS: newVoters.every(({ neverLead }) => neverLead),
      NODE_UNREACHABLE: newVoters.some((each) => each.before !== "voter" && runsAt(each) !== newAddress(each)),
      QUORUM_AT_RISK: goal < 0,
    };
    const outcome = isRefusal(end) ? Reason[end.reason] : `${steps.length} steps`;
    seen.set(outcome, (seen.get(outcome) ?? 0) + 1);
    if (isRefusal(end)) {
      expect([outcome, steps.length, causes[outcome]]).toEqual([outcome, 0, true]);
      return;
    }
    expect(Object.values(causes)).not.toContain(true);
    expect(last.roster.application).toBeUndefined();
    expect(last.roster.members).toMatchObject(
      members.map(({ role, ...each }) => ({ ...each, voter: role === Role.VOTER })),
    );
    const rosters = [given.roster, ...steps.map(({ roster }) => roster)];
    const voters = rosters.map((roster) => roster.members.filter(({ voter }) => voter));
    const names = voters.map((each) => each.map(({ name }) => name).join());
    expect(names.filter((each, at) => at > 0 && each !== names[at - 1]).length).toBeLessThanOrEqual(1);
    for (const [at, { roster, plan }] of steps.entries()) {
      // While it is joint, the old voters count too, at the addresses that the step gives them.
      const outgoing = voters[at].map((old) => roster.members.find(({ name }) => name === old.name) ?? old);
      const joint = names[at] === names[at + 1] ? [] : [spare(outgoing)];
      expect(Math.min(spare(voters[at + 1]), ...joint)).toBeGreaterThanOrEqual(Math.min(start, goal));
      expect(plan).toEqual(steps[0].plan.slice(at));
      expect(plan[0].failureTolerance).toBe(spare(voters[at + 1]));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
  expect([...seen.keys()]).toEqual(
    expect.arrayContaining(["1 steps", "2 steps", "3 steps", "NODE_UNREACHABLE", "QUORUM_AT_RISK", "NEVER_LEADS"]),
  );
});

test("a dry run warns of each new learner at whose address nothing answers", () => {
  const given = situation("a b c +d", { policy: manual, occupants: answering("e") });
  const { warnings } = decide(given, "apply", { ...declare("a b c +d +e +f"), dryRun: true });
  expect(warnings).toEqual([expect.stringContaining("nothing answers at f:7000")]);
});
