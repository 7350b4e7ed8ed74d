import { create } from "@bufbuild/protobuf";
import type { View } from "@quorate/api/internal/v1/control";
import { ApplicationSchema, type Member, type Roster } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import { type PlannedStep, PlannedStepSchema } from "@quorate/api/v1/membership";
import { type Heir, Role } from "@quorate/api/v1/roster";
import { memberOf, refuse, votersOf } from "@quorate/state";
import { warnOfSilence } from "../admission.ts";
import { type Decision, noChange, type Situation } from "../step.ts";
import { isHealthy, isUp, spareVoters } from "../tolerance.ts";
import { diskAt } from "../uniqueness.ts";
import { checkAgainstPolicy } from "./conflicts.ts";
import { checkFeasible } from "./feasibility.ts";
import { type Declaration, describeChanges, goalOf, undeclared } from "./goal.ts";
import { stagesTo } from "./stages.ts";

/** An apply's claim lapses once nobody has run it for this long. */
export const applicationLapseMs = 30_000;

/** Those of the members that are new or have moved, or that may be made voters and are not healthy. */
export function addressesInDoubt(view: View, roster: Roster, declaration: Declaration): string[] {
  const inDoubt = ({ name, address, voter }: Member): boolean => {
    const old = memberOf(roster, name);
    return old?.address !== address || (voter && !old.voter && !isHealthy(view, name));
  };
  const { members } = goalOf(roster, declaration, fitness(view, roster));
  return members
    .filter(inDoubt)
    .map(({ address }) => address)
    .filter(Boolean);
}

/** The first step of the way from this roster to the declared one, with all of that way as its `plan`. */
export function reviewApply(situation: Situation, declaration: Declaration & { dryRun?: boolean }): Decision {
  const { view, roster, caller } = situation;
  const { application } = roster;
  if (application && application.fingerprint !== caller?.fingerprint) return otherApply(application.actor);
  const asked = goalOf(roster, declaration, fitness(view, roster));
  const goal = { ...asked, members: asked.members.map((member) => seated(situation, member)) };
  const left = undeclared(goal, declaration);
  const warnings = left.length > 0 ? [`not declared, and left as they are without --prune: ${left.join(", ")}`] : [];
  if (!application && describeChanges(roster, goal).length === 0) return { ...noChange, warnings };

  const { members = [], heirs = [] } = declaration.roster ?? {};
  const named = (role: Role): string[] => members.filter((each) => each.role === role).map(({ name }) => name);
  const works = (member: Member): boolean => willWork(situation, member);
  const stages = stagesTo(roster, goal, works, named(Role.VOTER));
  const fixed = [...named(Role.VOTER), ...named(Role.LEARNER)];
  const refusal = checkFeasible(situation, stages, heirs, works) ?? checkAgainstPolicy(roster, goal, fixed);
  if (refusal) return refusal;

  const plan = stages.map((stage, at) => planned(stages[at - 1] ?? roster, stage, heirs, works));
  const { dryRun = false } = declaration;
  const silent = goal.members
    .filter(({ name }) => !memberOf(roster, name))
    .flatMap(({ address }) => warnOfSilence(situation, { address, dryRun }));
  const [next = goal, ...later] = stages;
  const claim = later.length > 0 ? (application ?? create(ApplicationSchema, caller)) : undefined;
  return {
    roster: { ...next, application: claim },
    goal: claim && goal,
    awaits: laggardOf(view, roster, next, works),
    heirs: inheriting(roster, next, heirs),
    detail: plan[0]?.changes.join("; ") ?? "",
    plan,
    warnings: [...warnings, ...silent],
  };
}

function fitness(view: View, roster: Roster): (name: string) => boolean {
  return (name) => {
    const member = memberOf(roster, name);
    return !member || (isUp(view, name) && !member.maintenance);
  };
}

function seated(situation: Situation, member: Member): Member {
  return memberOf(situation.roster, member.name) ? member : { ...member, disk: diskAt(situation, member.address) };
}

/** Whether a member is healthy at this address, or will be once it has caught up. */
function willWork(situation: Situation, { name, address, disk, voter }: Member): boolean {
  const { view, roster } = situation;
  const old = memberOf(roster, name);
  // An apply that has begun waits for its learners, and does not give up at a restart.
  const awaited = roster.application !== undefined && voter && old?.voter === false;
  if (old?.address === address && (awaited || isUp(view, name))) return true;
  const answering = diskAt(situation, address);
  return answering !== "" && (disk === "" || disk === answering);
}

function toleranceOf(roster: Roster, works: (member: Member) => boolean): number {
  return spareVoters(votersOf(roster), (name) => works(memberOf(roster, name) as Member));
}

function inheriting(before: Roster, after: Roster, heirs: Heir[]): Heir[] {
  return heirs.filter(({ member }) => memberOf(before, member) && !memberOf(after, member));
}

function planned(before: Roster, after: Roster, heirs: Heir[], works: (member: Member) => boolean): PlannedStep {
  const failureTolerance = Math.max(0, toleranceOf(after, works));
  return create(PlannedStepSchema, {
    changes: [
      ...describeChanges(before, after),
      ...inheriting(before, after, heirs).map(({ member, heir }) => `keys of ${member} to ${heir}`),
    ],
    voters: votersOf(after),
    failureTolerance,
  });
}

/** Who must catch up first: any new voter, and an old one that the tolerance of the step rests on. */
function laggardOf(view: View, roster: Roster, next: Roster, works: (member: Member) => boolean): string | undefined {
  const healthy = ({ name }: Member): boolean => isHealthy(view, name);
  const behind = next.members.filter((member) => member.voter && !healthy(member) && works(member));
  const incoming = behind.find(({ name }) => !memberOf(roster, name)?.voter);
  if (incoming) return incoming.name;
  const tooLow = toleranceOf(next, healthy) < Math.min(toleranceOf(roster, healthy), toleranceOf(next, works));
  return tooLow ? behind.find(({ name, address }) => memberOf(roster, name)?.address === address)?.name : undefined;
}

function otherApply(actor: string): Refusal {
  const waysOut = `run that one again to its end, or wait until ${applicationLapseMs / 1000} s after it was last run`;
  const cause = `an apply of another roster, or with another choice of --prune, by ${actor} is under way`;
  return refuse("TRANSITION_IN_FLIGHT", `${cause}: ${waysOut}`);
}
