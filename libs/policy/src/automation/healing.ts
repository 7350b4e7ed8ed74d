import type { View } from "@quorate/api/internal/v1/control";
import type { Member, Roster } from "@quorate/api/storage/v1/log";
import { Health, Promotion } from "@quorate/api/v1/roster";
import { clusterVersionOf, withMember } from "@quorate/state";
import { checkSomeoneLeads } from "../guards.ts";
import { msOf } from "../settings.ts";
import { asHeldLearner, asVoter } from "../step.ts";
import { checkZones, progressOf } from "../tolerance.ts";
import { act, blocked, type Intent, wait } from "./intent.ts";
import { eligibleLearners } from "./promotion.ts";

/** One intent for each voter that has failed. */
export function heal(view: View, roster: Roster): Intent[] {
  const thresholdMs = msOf(roster.policy?.replaceFailedAfter);
  if (!thresholdMs) return [];
  return roster.members.flatMap((member) => (member.voter && healOne(view, roster, member, thresholdMs)) || []);
}

function healOne(view: View, roster: Roster, failed: Member, thresholdMs: number): Intent | undefined {
  const { name } = failed;
  const { health, silentMs } = progressOf(view, name);
  const overdue = silentMs >= thresholdMs;
  if (!overdue && (health === Health.HEALTHY || health === Health.CATCHING_UP)) return undefined;
  if (failed.maintenance) return wait(`self-healing leaves ${name} alone during its maintenance`);
  if (!overdue) return wait(`self-healing waits until ${name} has been silent for ${thresholdMs / 1000} s`);
  const cannot = `self-healing cannot replace ${name}`;
  if (roster.policy?.promotion !== Promotion.AUTOMATIC) return blocked(`${cannot}, because promotion is manual`);

  const without = withMember(roster, { ...asHeldLearner(failed), heldByHealing: clusterVersionOf(roster) > 1 });
  const spares = eligibleLearners(view, without);
  if (spares.length === 0) return blocked(`${cannot}: add a healthy learner that is not held`);
  const swaps = spares.map((spare) => ({ spare, healed: withMember(without, asVoter(spare)) }));
  const leadable = swaps.filter(({ healed }) => !checkSomeoneLeads(roster, healed));
  if (leadable.length === 0) return blocked(`${cannot}, the only voter that may lead: add a spare that may`);
  const swap = leadable.find(({ healed }) => !checkZones(roster, healed));
  if (!swap) {
    return blocked(`${cannot}, because require_zone_tolerance refuses every spare: add one in its zone or a new one`);
  }
  const detail = `silent for ${thresholdMs / 1000} s; swapped for ${swap.spare.name} and held`;
  return act("replace", name, { roster: swap.healed, detail }, `swapping ${name} for ${swap.spare.name}`);
}
