import type { Member, Roster } from "@quorate/api/storage/v1/log";
import type { ReplaceMemberRequest } from "@quorate/api/v1/membership";
import { isRefusal, memberOf, refuse, replacementDetails, votersOf, withMember, withoutMember } from "@quorate/state";
import { newLearner, warnOfSilence } from "./admission.ts";
import { missedTarget } from "./roles.ts";
import { asHeldLearner, asVoter, type Decision, noChange, type Situation, unknownMember } from "./step.ts";
import { checkSameData } from "./uniqueness.ts";

/** The next step follows from the roster alone, so the same command resumes wherever it stopped. */
export function reviewReplace(situation: Situation, request: ReplaceMemberRequest): Decision {
  const { roster } = situation;
  const { oldName, newName } = request;
  if (oldName === newName) {
    return refuse("INVALID_REQUEST", `${oldName} cannot replace itself: for a new disk, use \`quorate member reseat\``);
  }
  const place = { ...request, name: newName };
  const outgoing = memberOf(roster, oldName);
  const known = memberOf(roster, newName);
  const incoming = known && { ...known, neverLead: known.neverLead || request.neverLead };
  const conflict = incoming && checkSameData(incoming, place, true);
  if (conflict) return conflict;
  if (!outgoing) return incoming?.voter ? noChange : unknownMember(oldName);
  if (!outgoing.voter && !outgoing.reseating) {
    return refuse(
      "INVALID_REQUEST",
      `${oldName} is a learner, and only a voter is replaced: add ${newName} and remove it`,
    );
  }
  const details = replacementDetails(newName);
  if (incoming?.voter || incoming?.held) {
    const warnings = incoming.voter ? [warnOfShrinking(roster, oldName, newName)] : [];
    const awaits = incoming.voter ? undefined : newName;
    return { roster: swap(roster, oldName, incoming), awaits, heir: newName, detail: details.swapped, warnings };
  }
  if (!incoming && request.address === "") {
    return refuse("UNKNOWN_MEMBER", `there is no member ${newName}: give its address, and it is admitted first`);
  }
  const learner = incoming ? asHeldLearner(incoming) : newLearner(situation, place, true);
  if (isRefusal(learner)) return learner;
  const detail = incoming ? details.adopted : details.admitted;
  const warnings = incoming ? [] : warnOfSilence(situation, request);
  return { roster: withMember(roster, learner), goal: swap(roster, oldName, learner), detail, warnings };
}

function warnOfShrinking(roster: Roster, oldName: string, newName: string): string {
  const remaining = votersOf(roster).filter((name) => name !== oldName).length;
  const target = missedTarget(roster, remaining);
  const left = `${remaining} ${remaining === 1 ? "voter" : "voters"}${target ? `, below the target of ${target}` : ""}`;
  return `${newName} votes already, so this only removes ${oldName}, and leaves ${left}`;
}

function swap(roster: Roster, oldName: string, incoming: Member): Roster {
  return withMember(withoutMember(roster, oldName), asVoter(incoming));
}
