import type { Roster } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import { clusterVersionOf, isRefusal, memberOf, refuse } from "@quorate/state";
import { reviewAdd, reviewJoin, reviewUpdate } from "./admission.ts";
import type { MembershipCommand } from "./command.ts";
import { changesVoters, checkVoterCount, transitionInFlight } from "./guards.ts";
import { reviewTransfer } from "./leadership.ts";
import { reviewReplace } from "./replace.ts";
import { reviewReseat } from "./reseat.ts";
import { reviewRevoke } from "./revoke.ts";
import { reviewDemote, reviewPromote, reviewRemove } from "./roles.ts";
import { checkPolicyVersion, describeDifference, mergePolicy } from "./settings.ts";
import { type Decision, noChange, type Situation } from "./step.ts";
import { losesZoneTolerance } from "./tolerance.ts";
import { reviewUpgrade } from "./upgrade.ts";

/** The next step of a parsed command, or why there is none. */
export function review(situation: Situation, command: MembershipCommand): Decision {
  const step = nextStep(situation, command);
  if (isRefusal(step) || !step.roster) return step;
  const { view, roster } = situation;
  const end = step.goal ?? step.roster;
  if (view.transition && (changesVoters(roster, step.roster) || changesVoters(roster, end))) {
    return transitionInFlight(view.transition);
  }
  const zones = command.kind === "reseat" ? undefined : checkZones(roster, end);
  return checkVoterCount(step.roster) ?? checkVoterCount(end) ?? zones ?? step;
}

/** The addresses whose occupants the review of this command needs to know. */
export function addressesToProbe(roster: Roster, { kind, request }: MembershipCommand): string[] {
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
    case "bootstrap":
      return noChange;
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
    case "transfer":
      return reviewTransfer(situation, request.name);
    case "upgrade":
      return reviewUpgrade(situation);
    case "resume-leases":
      return { resumeLeases: view.leasesPaused };
    case "revoke-lease":
      return reviewRevoke(situation, request);
    case "policy": {
      const tooNew = checkPolicyVersion(request.policy, clusterVersionOf(roster));
      if (tooNew) return tooNew;
      const policy = mergePolicy(roster.policy, request.policy);
      const detail = describeDifference(roster.policy, policy);
      return detail === "" ? noChange : { roster: { ...roster, policy }, detail };
    }
  }
}

function checkZones(before: Roster, after: Roster): Refusal | undefined {
  if (!before.policy?.requireZoneTolerance || !losesZoneTolerance(before, after)) return undefined;
  const waysOut = "use `quorate member replace` within the zone, or switch require_zone_tolerance off";
  return refuse("ZONE_AT_RISK", `afterwards the loss of one zone would cost the quorum: ${waysOut}`);
}
