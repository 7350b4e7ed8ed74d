import type { View } from "@quorate/api/internal/v1/control";
import { checkVersion, clusterVersionOf, isRefusal, memberOf, noRoster } from "@quorate/state";
import { reviewAdd, reviewJoin, reviewUpdate } from "./admission.ts";
import { addressesInDoubt, reviewApply } from "./apply/plan.ts";
import type { MembershipCommand } from "./command.ts";
import { changesVoters, checkSomeoneLeads, checkVoterCount, transitionInFlight } from "./guards.ts";
import { reviewTransfer } from "./leadership.ts";
import { checkMaintenance, reviewMaintain, reviewResume } from "./maintenance.ts";
import { reviewReplace } from "./replace.ts";
import { reviewReseat } from "./reseat.ts";
import { reviewRevoke } from "./revoke.ts";
import { reviewDemote, reviewPromote, reviewRemove } from "./roles.ts";
import { checkPolicyVersion, describeDifference, mergePolicy } from "./settings.ts";
import { type Decision, noChange, type Situation } from "./step.ts";
import { reviewCreateToken } from "./tokens.ts";
import { checkZones, isHealthy } from "./tolerance.ts";
import { reviewUpgrade } from "./upgrade.ts";

/** The next step of a parsed command, or why there is none. */
export function review(situation: Situation, command: MembershipCommand): Decision {
  const { view, roster } = situation;
  const later = laterFeatureOf(command);
  const step = (later && checkVersion(later, 2, clusterVersionOf(roster))) || nextStep(situation, command);
  if (isRefusal(step) || !step.roster) return step;
  const end = step.goal ?? step.roster;
  if (view.transition && (changesVoters(roster, step.roster) || changesVoters(roster, end))) {
    return transitionInFlight(view.transition);
  }
  // A reseat ends where it began, and an apply has judged its own goal.
  const judged = command.kind === "reseat" || command.kind === "apply";
  const works = (name: string): boolean => isHealthy(view, name) || !memberOf(roster, name)?.voter;
  return (
    checkVoterCount(step.roster) ??
    checkVoterCount(end) ??
    checkSomeoneLeads(roster, end) ??
    (judged ? undefined : checkZones(roster, end)) ??
    (judged || !changesVoters(roster, end) ? undefined : checkMaintenance(end, works)) ??
    step
  );
}

/** What of a command needs cluster version 2, if anything. */
function laterFeatureOf({ kind, request }: MembershipCommand): string | undefined {
  if (kind === "maintain" || kind === "resume" || kind === "apply" || kind === "revoke-lease") return kind;
  if (kind === "create-token" || kind === "revoke-token") return "a token in the cluster";
  return "neverLead" in request && request.neverLead ? "never_lead" : undefined;
}

/** The addresses whose occupants the review of this command needs to know. */
export function addressesToProbe(view: View, { kind, request }: MembershipCommand): string[] {
  const roster = view.roster ?? noRoster;
  if (kind === "apply") return addressesInDoubt(view, roster, request);
  if (!("address" in request)) return [];
  const current = memberOf(roster, "newName" in request ? request.newName : request.name)?.address;
  if (kind === "reseat") return [request.address || current || ""].filter(Boolean);
  if (kind === "join") return [...new Set([request.address, current ?? ""])].filter(Boolean);
  if (!request.address || request.address === current) return [];
  return current === undefined || kind === "update" ? [request.address] : [];
}

function nextStep(situation: Situation, { kind, request }: MembershipCommand): Decision {
  const { view, roster } = situation;
  switch (kind) {
    case "bootstrap": {
      const ignored = describeDifference(roster.policy, mergePolicy(roster.policy, request.policy));
      const warning = `the cluster exists, so this has no effect: ${ignored}. Use \`quorate policy set\``;
      return ignored ? { warnings: [warning] } : noChange;
    }
    case "add":
      return reviewAdd(situation, request);
    case "join":
      return reviewJoin(situation, request);
    case "update":
      return reviewUpdate(situation, request);
    case "promote":
      return reviewPromote(situation, request.name);
    case "demote":
      return reviewDemote(situation, request);
    case "remove":
      return reviewRemove(situation, request);
    case "replace":
      return reviewReplace(situation, request);
    case "reseat":
      return reviewReseat(situation, request);
    case "maintain":
      return reviewMaintain(situation, request);
    case "resume":
      return reviewResume(roster, request.name);
    case "apply":
      return reviewApply(situation, request);
    case "transfer":
      return reviewTransfer(situation, request);
    case "upgrade":
      return reviewUpgrade(situation);
    case "resume-leases":
      return { resumeLeases: view.leasesPaused };
    case "revoke-lease":
      return reviewRevoke(situation, request);
    case "create-token":
      return reviewCreateToken(situation, request);
    case "revoke-token":
      return { revokedToken: request.name };
    case "policy": {
      const tooNew = checkPolicyVersion(request.policy, clusterVersionOf(roster));
      if (tooNew) return tooNew;
      const policy = mergePolicy(roster.policy, request.policy);
      const detail = describeDifference(roster.policy, policy);
      return detail === "" ? noChange : { roster: { ...roster, policy }, detail };
    }
  }
}
