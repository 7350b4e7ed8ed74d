import { create } from "@bufbuild/protobuf";
import { type Proposal, ProposalSchema, type View } from "@quorate/api/internal/v1/control";
import { OriginSchema, type Roster } from "@quorate/api/storage/v1/log";
import { PromoteMemberRequestSchema } from "@quorate/api/v1/membership";
import { limits, withMember } from "@quorate/state";
import { demote } from "./automation/demotion.ts";
import { heal } from "./automation/healing.ts";
import { act, blocked, type Intent, wait } from "./automation/intent.ts";
import { promote } from "./automation/promotion.ts";
import { rebalance } from "./automation/rebalancing.ts";
import { moveLeadership } from "./automation/succession.ts";
import { fingerprintOf } from "./parse-command.ts";
import { type Step, toChange } from "./step.ts";
import { isHealthy } from "./tolerance.ts";

export const autopilot = "system:autopilot";

/** What the leader should do of its own accord, if anything. A member is steady once it has been healthy for `steadyMs`. */
export function reconcile(view: View, steadyMs: number): Proposal | undefined {
  const intent =
    view.roster && !view.transition
      ? intentsOf(view, view.roster, steadyMs).find(({ kind }) => kind === "act")
      : undefined;
  if (intent?.kind !== "act") return undefined;
  const { command, target: name, step } = intent;
  // An operator who promotes the same learner meanwhile then waits for this, and is not refused.
  const fingerprint =
    command === "promote"
      ? fingerprintOf({ kind: command, request: create(PromoteMemberRequestSchema, { name }) })
      : "";
  return automatic(view, command, name, step, fingerprint);
}

export function automatic(view: View, command: string, target: string, step: Step, fingerprint = ""): Proposal {
  const change = toChange(step, command, target, create(OriginSchema, { actor: autopilot, fingerprint }));
  return create(ProposalSchema, { change, rosterIndex: view.rosterIndex, successor: step.successor });
}

/** For a status. Only a leader's view says anything about automation, and only the leader knows how long is steady. */
export function describeAutomation(view: View): Intent[] {
  if (!view.roster || !isHealthy(view, view.leader)) return [];
  const refused = view.automationRefusal
    ? [blocked(`automation's next step was refused: ${view.automationRefusal}`)]
    : [];
  return [...intentsOf(view, view.roster, Number.POSITIVE_INFINITY), ...refused];
}

/** What automation would do with this roster, step by step, if every member stayed as healthy as it is. */
export function foresee(view: View, roster: Roster): string[] {
  const progress = view.progress.map((each) => ({ ...each, steadyMs: isHealthy(view, each.name) ? 1n : 0n }));
  const words: string[] = [];
  for (let next = { ...view, roster, progress }; words.length < 2 * limits.voters; ) {
    const intent = intentsOf(next, next.roster, 1).find(({ kind }) => kind === "act");
    if (intent?.kind !== "act") break;
    words.push(intent.words);
    next = { ...next, roster: intent.step.roster ?? next.roster, leader: intent.step.successor ?? next.leader };
  }
  return words;
}

/** The most pressing first. */
function intentsOf(view: View, roster: Roster, steadyMs: number): Intent[] {
  const { application } = roster;
  const voters = application
    ? [wait(`voters are left alone while an apply by ${application.actor} is under way`)]
    : [promote(view, roster), demote(view, roster, steadyMs), ...heal(view, roster), rebalance(view, roster, steadyMs)];
  const intents = [...endMaintenance(view, roster), ...voters, moveLeadership(view, roster, steadyMs)];
  return intents.filter((intent) => intent !== undefined);
}

function endMaintenance({ clockMs }: View, roster: Roster): Intent[] {
  return roster.members
    .filter(({ maintenance }) => maintenance && maintenance.endsMs <= clockMs)
    .map((member) => {
      const step = { roster: withMember(roster, { ...member, maintenance: undefined }), detail: "its time is up" };
      return act("resume", member.name, step, `ending the maintenance of ${member.name}`);
    });
}
