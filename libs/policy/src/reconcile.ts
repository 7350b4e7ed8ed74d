import { create } from "@bufbuild/protobuf";
import { type Proposal, ProposalSchema, type View } from "@quorate/api/internal/v1/control";
import { type Member, OriginSchema, type Roster } from "@quorate/api/storage/v1/log";
import { PromoteMemberRequestSchema } from "@quorate/api/v1/membership";
import { Promotion } from "@quorate/api/v1/roster";
import { withMember } from "@quorate/state";
import { sameZone } from "./input.ts";
import { fingerprintOf } from "./parse-command.ts";
import { msOf } from "./settings.ts";
import { asHeldLearner, asVoter, type Step, toChange } from "./step.ts";
import { isHealthy, losesZoneTolerance, progressOf, survivesZoneLoss } from "./tolerance.ts";

export const autopilot = "system:autopilot";

/**
 * What the leader should do of its own accord, if anything. Leadership moves to the preferred zone
 * only once a voter there has been healthy for `steadyMs`.
 */
export function reconcile(view: View, steadyMs: number): Proposal | undefined {
  const { roster } = view;
  if (!roster || view.transition) return undefined;
  return promote(view, roster) ?? heal(view, roster) ?? returnLeadership(view, roster, steadyMs);
}

export function automatic(view: View, command: string, target: string, step: Step, fingerprint = ""): Proposal {
  const change = toChange(step, command, target, create(OriginSchema, { actor: autopilot, fingerprint }));
  return create(ProposalSchema, { change, rosterIndex: view.rosterIndex, successor: step.successor });
}

/** A voter that is being reseated still has its place, as a failed one does. */
export function vacancies(roster: Roster): number {
  return (
    (roster.policy?.targetVoters ?? 0) - roster.members.filter((member) => member.voter || member.reseating).length
  );
}

/** The learner to promote next. */
export function nextVoter(view: View, roster: Roster): Member | undefined {
  if (roster.policy?.promotion !== Promotion.AUTOMATIC || vacancies(roster) <= 0) return undefined;
  const learner = bestLearner(view, roster);
  if (!learner) return undefined;
  const next = withMember(roster, asVoter(learner));
  if (!roster.policy.requireZoneTolerance || !losesZoneTolerance(roster, next)) return learner;
  // Three zones go from 1-1-1 to 2-2-1 through 2-1-1, so go on if the next promotion makes up for this one.
  const second = vacancies(next) > 0 ? bestLearner(view, next) : undefined;
  return second && survivesZoneLoss(withMember(next, asVoter(second))) ? learner : undefined;
}

function promote(view: View, roster: Roster): Proposal | undefined {
  const learner = nextVoter(view, roster);
  if (!learner) return undefined;
  const { name } = learner;
  const fingerprint = fingerprintOf({ kind: "promote", request: create(PromoteMemberRequestSchema, { name }) });
  return automatic(view, "promote", name, { roster: withMember(roster, asVoter(learner)) }, fingerprint);
}

function heal(view: View, roster: Roster): Proposal | undefined {
  const { promotion, replaceFailedAfter, requireZoneTolerance } = roster.policy ?? {};
  const thresholdMs = msOf(replaceFailedAfter);
  if (!thresholdMs || promotion !== Promotion.AUTOMATIC) return undefined;
  for (const failed of roster.members) {
    if (!failed.voter || progressOf(view, failed.name).silentMs < thresholdMs) continue;
    const without = withMember(roster, asHeldLearner(failed));
    const spare = bestLearner(view, without);
    if (!spare) return undefined;
    const healed = withMember(without, asVoter(spare));
    if (requireZoneTolerance && losesZoneTolerance(roster, healed)) continue;
    const detail = `silent for ${thresholdMs / 1000} s; swapped for ${spare.name} and held`;
    return automatic(view, "replace", failed.name, { roster: healed, detail });
  }
  return undefined;
}

function returnLeadership(view: View, roster: Roster, steadyMs: number): Proposal | undefined {
  const zone = roster.policy?.preferredLeaderZone;
  if (!zone) return undefined;
  const preferred = roster.members.filter((member) => member.voter && sameZone(member.zone, zone));
  if (preferred.some(({ name }) => name === view.leader)) return undefined;
  const successor = preferred.find(({ name }) => progressOf(view, name).steadyMs >= steadyMs)?.name;
  if (!successor) return undefined;
  return automatic(view, "transfer", successor, { successor, detail: `from ${view.leader}, to the preferred zone` });
}

/** Among the eligible learners, the first of those whose zone has the fewest voters. */
function bestLearner(view: View, { members }: Roster): Member | undefined {
  const crowding = ({ zone }: Member): number =>
    members.filter((other) => other.voter && sameZone(other.zone, zone)).length;
  const eligible = members.filter(({ name, voter, held }) => !voter && !held && isHealthy(view, name));
  return eligible.sort((a, b) => crowding(a) - crowding(b))[0];
}
