import type { View } from "@quorate/api/internal/v1/control";
import type { Member, Roster } from "@quorate/api/storage/v1/log";
import { Promotion } from "@quorate/api/v1/roster";
import { withMember } from "@quorate/state";
import { checkSomeoneLeads } from "../guards.ts";
import { msOf } from "../settings.ts";
import { asSpare, asVoter } from "../step.ts";
import { crowding, isDependable, progressOf } from "../tolerance.ts";
import { dispensability } from "./demotion.ts";
import { act, blocked, type Intent, wait } from "./intent.ts";

interface Swap {
  readonly voter: Member;
  readonly spare: Member;
  readonly after: Roster;
}

/**
 * Every swap that spreads the voters better, the greatest gain first. Each lowers the sum of the squares of the zones'
 * counts, so none is ever undone, and once there is none no other choice of these members is spread better.
 */
export function betterSpreads(
  roster: Roster,
  isFree = (spare: Member): boolean => !spare.held || spare.heldByHealing,
): Swap[] {
  const gain = ({ voter, spare }: Omit<Swap, "after">): number =>
    crowding(roster, voter.zone) - crowding(roster, spare.zone);
  const spares = roster.members.filter((member) => !member.voter && !member.reseating && isFree(member));
  return roster.members
    .flatMap((voter) => (voter.voter ? spares.map((spare) => ({ voter, spare })) : []))
    .filter((swap) => gain(swap) >= 2)
    .sort((a, b) => gain(b) - gain(a))
    .map((swap) => ({ ...swap, after: withMember(withMember(roster, asSpare(swap.voter)), asVoter(swap.spare)) }))
    .filter(({ after }) => !checkSomeoneLeads(roster, after));
}

export function rebalance(view: View, roster: Roster, steadyMs: number): Intent | undefined {
  if (!roster.policy?.rebalanceZones) return undefined;
  const swaps = betterSpreads(roster);
  const [best] = swaps;
  if (!best) {
    const [held] = betterSpreads(roster, () => true);
    return held && wait(`rebalancing could spread the voters better with ${held.spare.name}, which is held`);
  }
  if (roster.policy.promotion !== Promotion.AUTOMATIC) return blocked("rebalancing is off while promotion is manual");
  // A zone that comes and goes would otherwise be swapped in and out each time.
  const provenMs = Math.max(steadyMs, msOf(roster.policy.replaceFailedAfter) ?? 0);
  const isSteady = ({ name, heldByHealing }: Member): boolean =>
    isDependable(view, roster, name) && progressOf(view, name).steadyMs >= (heldByHealing ? provenMs : steadyMs);
  const possible = swaps.filter(({ voter }) => !voter.maintenance);
  if (possible.length === 0) return wait(`rebalancing waits for the maintenance of ${best.voter.name} to end`);
  const ready = possible.filter(({ spare }) => isSteady(spare));
  const [swap] = ready
    .filter(({ voter, spare }) => spare === ready[0]?.spare && voter.zone === ready[0].voter.zone)
    .sort((a, b) => dispensability(view, roster, b.voter) - dispensability(view, roster, a.voter));
  if (!swap) return wait(`rebalancing waits for ${possible[0]?.spare.name} to be steadily healthy`);
  const { voter, spare, after } = swap;
  const detail = `swapped for ${spare.name}, to spread the voters over zones`;
  return act("rebalance", voter.name, { roster: after, detail }, `swapping ${voter.name} for ${spare.name}`);
}
