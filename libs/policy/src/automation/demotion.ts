import type { View } from "@quorate/api/internal/v1/control";
import type { Member, Roster } from "@quorate/api/storage/v1/log";
import { Promotion } from "@quorate/api/v1/roster";
import { votersOf, withMember } from "@quorate/state";
import { checkSomeoneLeads } from "../guards.ts";
import { asSpare } from "../step.ts";
import { crowding, isDependable, isHealthy, progressOf, spareVoters, survivesZoneLoss } from "../tolerance.ts";
import { act, blocked, type Intent, wait } from "./intent.ts";

/** How many voters automation is to demote. */
export function extraVoters(roster: Roster): number {
  const { demoteExtraVoters, promotion, targetVoters = 0 } = roster.policy ?? {};
  return demoteExtraVoters && promotion === Promotion.AUTOMATIC ? votersOf(roster).length - targetVoters : 0;
}

/** The voter that would be missed least has the most: one that has failed, then one in a crowded zone, then any but the leader. */
export function dispensability(view: View, roster: Roster, { name, zone }: Member): number {
  return (isHealthy(view, name) ? 0 : 100) + 2 * crowding(roster, zone) + (name === view.leader ? 0 : 1);
}

export function demote(view: View, roster: Roster, steadyMs: number): Intent | undefined {
  const { demoteExtraVoters, targetVoters = 0 } = roster.policy ?? {};
  if (!demoteExtraVoters || votersOf(roster).length <= targetVoters) return undefined;
  if (extraVoters(roster) === 0) return blocked("demoting extra voters is off while promotion is manual");
  const tolerant = demotions(view, roster).filter(({ after }) => keepsZones(view, roster, after));
  const safe = tolerant.find(
    ({ after }) => spareVoters(votersOf(after), (name) => isDependable(view, after, name)) >= 0,
  );
  if (tolerant.length === 0 && demotions(view, roster).length > 0) {
    return blocked(
      `require_zone_tolerance keeps the voters above the target of ${targetVoters}: raise that, or add a zone`,
    );
  }
  if (!safe) return wait("demoting extra voters waits for more of the voters to be healthy and out of maintenance");
  const { name } = safe.voter;
  // A new leader has yet to learn which voters are well.
  if (progressOf(view, view.leader).steadyMs < steadyMs)
    return wait(`${name} is to be demoted once the leader is steady`);
  return act("demote", name, { roster: safe.after, detail: "above the target; now a spare" }, `demoting ${name}`);
}

function demotions(view: View, roster: Roster): { voter: Member; after: Roster }[] {
  return roster.members
    .filter(({ voter, maintenance }) => voter && !maintenance)
    .sort((a, b) => dispensability(view, roster, b) - dispensability(view, roster, a))
    .map((voter) => ({ voter, after: withMember(roster, asSpare(voter)) }))
    .filter(({ after }) => !checkSomeoneLeads(roster, after));
}

/**
 * Three zones go from 2-2-1 to 1-1-1 through 2-1-1, so a step may lose zone tolerance if the next makes up for it. That
 * next step is then the only one allowed.
 */
function keepsZones(view: View, roster: Roster, after: Roster): boolean {
  if (!roster.policy?.requireZoneTolerance) return true;
  const restores = (from: Roster): boolean =>
    extraVoters(from) > 0 && demotions(view, from).some((next) => survivesZoneLoss(next.after));
  if (survivesZoneLoss(after)) return true;
  return survivesZoneLoss(roster) ? restores(after) : !restores(roster);
}
