import type { View } from "@quorate/api/internal/v1/control";
import type { Member, Roster } from "@quorate/api/storage/v1/log";
import { Promotion } from "@quorate/api/v1/roster";
import { withMember } from "@quorate/state";
import { asVoter } from "../step.ts";
import { crowding, isDependable, losesZoneTolerance, survivesZoneLoss } from "../tolerance.ts";
import { act, blocked, type Intent, wait } from "./intent.ts";

/** A voter that is being reseated still has its place, as a failed one does. */
export function vacancies(roster: Roster): number {
  return (
    (roster.policy?.targetVoters ?? 0) - roster.members.filter((member) => member.voter || member.reseating).length
  );
}

/** The learners that automation may promote, first those whose zone has the fewest voters. */
export function eligibleLearners(view: View, roster: Roster): Member[] {
  return roster.members
    .filter(({ name, voter, held }) => !voter && !held && isDependable(view, roster, name))
    .sort((a, b) => crowding(roster, a.zone) - crowding(roster, b.zone));
}

/** The learner to promote next. */
export function nextVoter(view: View, roster: Roster): Member | undefined {
  if (roster.policy?.promotion !== Promotion.AUTOMATIC || vacancies(roster) <= 0) return undefined;
  const [learner] = eligibleLearners(view, roster);
  if (!learner) return undefined;
  const next = withMember(roster, asVoter(learner));
  if (!roster.policy.requireZoneTolerance || !losesZoneTolerance(roster, next)) return learner;
  // Three zones go from 1-1-1 to 2-2-1 through 2-1-1, so go on if the next promotion makes up for this one.
  const [second] = vacancies(next) > 0 ? eligibleLearners(view, next) : [];
  return second && survivesZoneLoss(withMember(next, asVoter(second))) ? learner : undefined;
}

export function promote(view: View, roster: Roster): Intent | undefined {
  if (roster.policy?.promotion !== Promotion.AUTOMATIC || vacancies(roster) <= 0) return undefined;
  const learner = nextVoter(view, roster);
  if (learner) {
    return act("promote", learner.name, { roster: withMember(roster, asVoter(learner)) }, `promoting ${learner.name}`);
  }
  const [refused] = eligibleLearners(view, roster);
  return refused
    ? blocked(`require_zone_tolerance keeps ${refused.name} from being promoted: add a learner in another zone`)
    : wait(`promotion waits for a healthy learner that is not held, to reach ${roster.policy.targetVoters} voters`);
}
