import type { Member, Roster } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Heir } from "@quorate/api/v1/roster";
import { heirOf, limits, memberOf, refuse, votersOf } from "@quorate/state";
import { changesVoters, checkKeys, checkSomeoneLeads, checkVoterCount } from "../guards.ts";
import { checkMaintenance } from "../maintenance.ts";
import type { Situation } from "../step.ts";
import { progressOf, spareVoters } from "../tolerance.ts";
import { checkPlace, diskAt, otherDisk } from "../uniqueness.ts";

type Works = (member: Member) => boolean;

/** What would stop any of these steps, found before the first is taken. */
export function checkFeasible(
  situation: Situation,
  stages: readonly Roster[],
  heirs: Heir[],
  works: Works,
): Refusal | undefined {
  const { view, roster } = situation;
  const goal = stages.at(-1) ?? roster;
  const leaving = roster.members.filter(({ name }) => !memberOf(goal, name));
  const orphans = ({ name }: Member): Refusal | undefined =>
    checkKeys(
      name,
      Number(progressOf(view, name).keys),
      heirOf({ heir: "", heirs }, name),
      "under `heirs` in the file",
    );
  return (
    checkVoterCount(goal) ??
    checkSomeoneLeads(roster, goal) ??
    firstOf(stages, (stage) => checkStage(situation, stage)) ??
    firstOf(leaving, orphans) ??
    firstOf(goal.members, (member) => checkIncoming(situation, member, works)) ??
    checkGoalQuorum(roster, goal, works)
  );
}

function checkStage(situation: Situation, stage: Roster): Refusal | undefined {
  if (stage.members.length > limits.members) {
    const cause = `old and new members together are more than the limit of ${limits.members}`;
    return refuse("LIMIT_EXCEEDED", `${cause}: prune some learners first`);
  }
  return firstOf(stage.members, (member) => {
    const { name, address, controlEndpoint, disk } = member;
    const old = memberOf(situation.roster, name);
    if (!old && address === "") return refuse("INVALID_REQUEST", `${name} is new, and needs an address`);
    if (old?.address === address && old.controlEndpoint === controlEndpoint) return undefined;
    const mayBeIt = disk === "" || ["", disk].includes(diskAt(situation, address));
    return checkPlace({ ...situation, roster: stage }, member) ?? (mayBeIt ? undefined : otherDisk(name));
  });
}

function checkIncoming({ view, roster }: Situation, member: Member, works: Works): Refusal | undefined {
  const { name, address, voter } = member;
  const old = memberOf(roster, name);
  if (!voter || old?.voter || works(member)) return undefined;
  const cause = old?.address === address ? progressOf(view, name).problem : `nothing answers at ${address}`;
  const waysOut = "start it, or declare it a learner for now";
  return refuse("NODE_UNREACHABLE", `${name} cannot be made a voter (${cause}): ${waysOut}`);
}

function checkGoalQuorum(roster: Roster, goal: Roster, works: Works): Refusal | undefined {
  const up = (name: string): boolean => works(memberOf(goal, name) as Member);
  const voters = votersOf(goal);
  const moves = goal.members.some(({ name, voter, address }) => voter && memberOf(roster, name)?.address !== address);
  if (!moves && !changesVoters(roster, goal)) return undefined;
  if (spareVoters(voters, up) >= 0) return checkMaintenance(goal, up);
  const down = voters.filter((name) => !up(name)).join(", ");
  const waysOut = "bring them back, or declare other voters";
  return refuse(
    "QUORUM_AT_RISK",
    `without ${down}, which do not answer, the declared voters have no quorum: ${waysOut}`,
  );
}

function firstOf<T>(items: readonly T[], check: (item: T) => Refusal | undefined): Refusal | undefined {
  for (const item of items) {
    const refusal = check(item);
    if (refusal) return refusal;
  }
  return undefined;
}
