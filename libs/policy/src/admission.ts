import { create } from "@bufbuild/protobuf";
import { type Member, MemberSchema } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import type { AddMemberRequest, JoinRequest, UpdateMemberRequest } from "@quorate/api/v1/membership";
import { JoinMode } from "@quorate/api/v1/roster";
import { isRefusal, limits, memberOf, refuse, withMember } from "@quorate/state";
import { sameAddress } from "./address.ts";
import { confirmedEndpoint } from "./endpoints.ts";
import { type Decision, noChange, type Situation, unknownMember } from "./step.ts";
import { checkPlace, checkSameData, checkSoftware, diskAt, otherDisk, type Place } from "./uniqueness.ts";

export function newLearner(
  situation: Situation,
  place: Place & { neverLead?: boolean },
  held: boolean,
): Member | Refusal {
  if (situation.roster.members.length >= limits.members) {
    return refuse("LIMIT_EXCEEDED", `the roster is at its limit of ${limits.members} members: remove one first`);
  }
  const { name, address, zone, controlEndpoint, neverLead } = place;
  const member = { name, address, zone, controlEndpoint, neverLead, held, disk: diskAt(situation, address) };
  return checkPlace(situation, place) ?? create(MemberSchema, member);
}

/** A member may be admitted before it runs, so only a dry run asks whether that is meant. */
export function warnOfSilence({ occupants }: Situation, request: { address: string; dryRun: boolean }): string[] {
  if (!request.dryRun || occupants.has(request.address)) return [];
  return [`nothing answers at ${request.address}: the new member stays a learner until a node runs there`];
}

export function reviewAdd(situation: Situation, request: AddMemberRequest): Decision {
  const member = memberOf(situation.roster, request.name);
  if (!member) {
    const step = admit(situation, newLearner(situation, request, request.hold));
    return isRefusal(step) ? step : { ...step, warnings: warnOfSilence(situation, request) };
  }
  if (request.hold && !member.held && !member.voter) {
    return refuse(
      "DUPLICATE_MEMBER",
      `${member.name} is a learner that is not held: use \`quorate member update --hold\``,
    );
  }
  if (request.neverLead && !member.neverLead) {
    return refuse(
      "DUPLICATE_MEMBER",
      `${member.name} is a member that may lead: use \`quorate member update --never-lead\``,
    );
  }
  return checkSameData(member, request, false) ?? noChange;
}

export function reviewJoin(situation: Situation, request: JoinRequest): Decision {
  const { name, address, diskId, clusterId } = request;
  if (clusterId !== "" && clusterId !== situation.view.clusterId) {
    return refuse("DUPLICATE_CLUSTER", `${name} belongs to another cluster: check --join, or empty its data directory`);
  }
  const member = memberOf(situation.roster, name);
  if (member) return checkSoftware(situation, address) ?? reviewReturn(situation, member, request);
  const mode = situation.roster.policy?.join;
  if (mode === JoinMode.OFF) {
    return refuse(
      "JOIN_DISABLED",
      `the policy lets no node join by itself: run \`quorate member add ${name} ${address}\``,
    );
  }
  const learner = newLearner(situation, request, request.hold || mode === JoinMode.HELD);
  if (isRefusal(learner)) return learner;
  // Only the node can show that its data is of this generation. One that a recovery left out would never catch up.
  if (clusterId !== "" && !situation.occupants.has(address)) {
    return refuse("NODE_UNREACHABLE", `${name} has been in this cluster before, and does not answer at ${address}`);
  }
  return admit(situation, { ...learner, disk: diskId, controlEndpoint: confirmedEndpoint(situation, request) });
}

export function reviewUpdate(situation: Situation, request: UpdateMemberRequest): Decision {
  const member = memberOf(situation.roster, request.name);
  if (!member) return unknownMember(request.name);
  if (request.hold && member.voter) {
    return refuse("INVALID_REQUEST", `only a learner can be held, and ${member.name} votes: demote it instead`);
  }
  const { address = member.address, zone = member.zone, controlEndpoint = member.controlEndpoint } = request;
  const { hold: held = member.held, neverLead = member.neverLead } = request;
  const heldByHealing = member.heldByHealing && request.hold === undefined;
  return update(situation, member, { ...member, address, zone, controlEndpoint, held, heldByHealing, neverLead });
}

/** A member that joins again may have moved. What an operator has set stays as it is. */
function reviewReturn(situation: Situation, member: Member, request: JoinRequest): Decision {
  const { name } = member;
  if (member.disk !== "" && member.disk !== request.diskId) return otherDisk(name);
  const moved = !sameAddress(member.address, request.address);
  if (moved && (member.disk === "" || diskAt(situation, member.address) === member.disk)) {
    const cause = member.disk === "" ? "was admitted at another address" : "still answers at its old address";
    const command = `quorate member update ${name} --address ${request.address}`;
    return refuse("DUPLICATE_MEMBER", `${name} ${cause}: to move it, run \`${command}\``);
  }
  return update(situation, member, {
    ...member,
    address: moved ? request.address : member.address,
    zone: member.zone || request.zone,
    controlEndpoint: member.controlEndpoint || confirmedEndpoint(situation, request),
  });
}

/** For an audit record, so it names no address. Roles are left out. */
export function changesOf(before: Member, after: Member): string[] {
  return [
    before.address !== after.address && "address changed",
    before.zone !== after.zone && "zone changed",
    before.controlEndpoint !== after.controlEndpoint && "control endpoint changed",
    (before.held !== after.held || before.heldByHealing !== after.heldByHealing) &&
      !after.voter &&
      (after.held ? "held" : "hold lifted"),
    before.neverLead !== after.neverLead && (after.neverLead ? "never leads" : "may lead"),
  ].filter((change) => change !== false);
}

export function update(situation: Situation, before: Member, after: Member): Decision {
  const changed = changesOf(before, after);
  if (changed.length === 0) return noChange;
  const answering = diskAt(situation, after.address);
  const refusal = checkPlace(situation, after);
  if (refusal) return refusal;
  if (answering !== "" && after.disk !== "" && answering !== after.disk) return otherDisk(after.name);
  return { roster: withMember(situation.roster, after), detail: changed.join(", ") };
}

function admit({ roster }: Situation, learner: Member | Refusal): Decision {
  return isRefusal(learner) ? learner : { roster: withMember(roster, learner), detail: learner.held ? "held" : "" };
}
