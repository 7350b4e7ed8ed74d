import type { ReseatMemberRequest } from "@quorate/api/v1/membership";
import { memberOf, refuse, withMember } from "@quorate/state";
import { update } from "./admission.ts";
import { asHeldLearner, asVoter, type Decision, type Situation, unknownMember } from "./step.ts";
import { checkPlace, diskAt } from "./uniqueness.ts";

/** A new disk has promised nothing, so the seat stops voting before it changes disks. */
export function reviewReseat(situation: Situation, request: ReseatMemberRequest): Decision {
  const { roster } = situation;
  const member = memberOf(roster, request.name);
  if (!member) return unknownMember(request.name);
  const { name } = member;
  const address = request.address || member.address;
  if (address === "") return refuse("INVALID_REQUEST", `${name} has no address: give one with --address`);
  const seated = { ...member, address, disk: diskAt(situation, address) };
  const refusal = checkPlace(situation, seated);
  if (refusal) return refusal;
  if (seated.disk === "") {
    return refuse("NODE_UNREACHABLE", `nothing answers at ${address}: start ${name} there, then run this again`);
  }
  const goal = member.voter || member.reseating ? withMember(roster, asVoter(seated)) : undefined;
  if (seated.disk !== member.disk) {
    if (!member.voter) return { roster: withMember(roster, seated), goal, detail: "recorded its new disk" };
    return {
      roster: withMember(roster, { ...asHeldLearner(member), reseating: true }),
      goal,
      detail: "made a learner",
    };
  }
  if (!member.reseating) return update(situation, member, seated);
  if (address !== member.address) return { roster: withMember(roster, seated), goal, detail: "address changed" };
  return { roster: goal, awaits: name, detail: "made a voter again" };
}
