import type { Roster } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import { Promotion } from "@quorate/api/v1/roster";
import { refuse, votersOf } from "@quorate/state";
import { extraVoters } from "../automation/demotion.ts";
import { vacancies } from "../automation/promotion.ts";
import { betterSpreads } from "../automation/rebalancing.ts";
import { losesZoneTolerance } from "../tolerance.ts";

/** Refuses a goal that its own policy forbids, or that automation would undo. */
export function checkAgainstPolicy(
  roster: Roster,
  goal: Roster,
  declaredLearners: readonly string[],
): Refusal | undefined {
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
  const spare = goal.members.find(({ name, held }) => !held && declaredLearners.includes(name));
  if (spare && vacancies(goal) > 0) {
    return refuse(
      "BELOW_TARGET",
      `${against}, so it would promote ${spare.name}: give that hold: true, or ${retarget}`,
    );
  }
  if (extraVoters(goal) > 0) return refuse("INVALID_REQUEST", `${against}, and demoteExtraVoters is on: ${retarget}`);
  const [swap] = rebalanceZones ? betterSpreads(goal) : [];
  if (!swap) return undefined;
  const waysOut = `declare that, give ${swap.spare.name} hold: true, or set rebalanceZones: false`;
  return refuse(
    "INVALID_REQUEST",
    `automation would swap ${swap.voter.name} for ${swap.spare.name}, to spread the voters over zones: ${waysOut}`,
  );
}
