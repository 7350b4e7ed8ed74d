import type { Member, Roster } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import { Promotion } from "@quorate/api/v1/roster";
import { refuse, votersOf } from "@quorate/state";
import { extraVoters } from "../automation/demotion.ts";
import { vacancies } from "../automation/promotion.ts";
import { betterSpreads } from "../automation/rebalancing.ts";
import { crowding, losesZoneTolerance } from "../tolerance.ts";

/**
 * Refuses a goal that its own policy forbids, or in which automation would undo a declared role. `fixed` names the
 * members that have one. The roles of the others are automation's to change.
 */
export function checkAgainstPolicy(roster: Roster, goal: Roster, fixed: readonly string[]): Refusal | undefined {
  const isFixed = ({ name }: Member): boolean => fixed.includes(name);
  const { promotion, targetVoters, requireZoneTolerance, rebalanceZones } = goal.policy ?? {};
  if (requireZoneTolerance && losesZoneTolerance(roster, goal)) {
    const waysOut = "spread the voters over more zones, or set requireZoneTolerance: false";
    return refuse("ZONE_AT_RISK", `afterwards the loss of one zone would cost the quorum: ${waysOut}`);
  }
  if (promotion !== Promotion.AUTOMATIC) return undefined;
  const voters = votersOf(goal).length;
  const against = `the roster would have ${voters} ${voters === 1 ? "voter" : "voters"}, and automation aims for ${targetVoters}`;
  const retarget = `set targetVoters: ${voters} or promotion: manual in the file's policy`;
  // A cluster that is short of its target already, as three nodes are by default, may stay as short.
  const tolerated = roster.policy?.promotion === Promotion.AUTOMATIC ? Math.max(0, vacancies(roster)) : 0;
  if (vacancies(goal) > tolerated) return refuse("BELOW_TARGET", `${against}: declare more voters, or ${retarget}`);
  const spare = goal.members.find((member) => !member.voter && !member.held && isFixed(member));
  if (spare && vacancies(goal) > 0) {
    return refuse(
      "BELOW_TARGET",
      `${against}, so it would promote ${spare.name}: give that hold: true, or ${retarget}`,
    );
  }
  if (goal.members.some((member) => member.voter && isFixed(member) && mayBeDemoted(goal, member))) {
    return refuse("INVALID_REQUEST", `${against}, and demoteExtraVoters is on: ${retarget}`);
  }
  const swap = rebalanceZones && betterSpreads(goal).find(({ voter, spare }) => isFixed(voter) || isFixed(spare));
  if (!swap) return undefined;
  const waysOut = `declare that, give ${swap.spare.name} hold: true, or set rebalanceZones: false`;
  return refuse(
    "INVALID_REQUEST",
    `automation would swap ${swap.voter.name} for ${swap.spare.name}, to spread the voters over zones: ${waysOut}`,
  );
}

/** The fullest zones give up votes first, so a voter is safe if the target is met before they are down to its zone's count. */
function mayBeDemoted(goal: Roster, { zone }: Member): boolean {
  const voters = goal.members.filter(({ voter }) => voter);
  const goFirst = voters.filter(
    (voter, at) => crowding({ ...goal, members: voters.slice(0, at) }, voter.zone) >= crowding(goal, zone),
  );
  return extraVoters(goal) > goFirst.length;
}
