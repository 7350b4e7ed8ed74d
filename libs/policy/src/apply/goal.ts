import { create } from "@bufbuild/protobuf";
import { type Member, MemberSchema, type Roster } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import {
  type CompareRosterRequest,
  type CompareRosterResponse,
  CompareRosterResponseSchema,
} from "@quorate/api/v1/membership";
import { type DeclaredMember, Promotion, Role } from "@quorate/api/v1/roster";
import { applyDetails, memberOf, refuse, withMember } from "@quorate/state";
import { changesOf } from "../admission.ts";
import { vacancies } from "../automation/promotion.ts";
import { InvalidInput } from "../input.ts";
import { describeDifference, mergePolicy } from "../settings.ts";
import { asSpare, asVoter } from "../step.ts";
import { crowding } from "../tolerance.ts";
import { parseDeclared } from "./declared.ts";

export type Declaration = Pick<CompareRosterRequest, "roster" | "prune">;

/**
 * The roster that a declaration asks for. Every step toward it leaves this the same, which is why running the same
 * command again resumes it. `isFit` says which members automatic promotion could take.
 */
export function goalOf(roster: Roster, declaration: Declaration, isFit: (name: string) => boolean): Roster {
  const { policy, members = [] } = declaration.roster ?? {};
  const start: Roster = {
    ...roster,
    members: declaration.prune ? [] : roster.members,
    policy: mergePolicy(roster.policy, policy),
    application: undefined,
  };
  let goal = members.map((each) => merge(memberOf(roster, each.name), each)).reduce(withMember, start);
  const open = new Set(members.filter(({ role }) => role === Role.UNSPECIFIED).map(({ name }) => name));
  while (goal.policy?.promotion === Promotion.AUTOMATIC && vacancies(goal) > 0) {
    const [next] = goal.members
      .filter(({ name, voter, held }) => open.has(name) && !voter && !held && isFit(name))
      .sort((a, b) => crowding(goal, a.zone) - crowding(goal, b.zone));
    if (!next) break;
    goal = withMember(goal, asVoter(next));
  }
  return goal;
}

function merge(known: Member | undefined, declared: DeclaredMember): Member {
  const base = known ?? create(MemberSchema, { name: declared.name });
  const { zone = base.zone, controlEndpoint = base.controlEndpoint, neverLead = base.neverLead, role, hold } = declared;
  const member = { ...base, address: declared.address || base.address, zone, controlEndpoint, neverLead };
  if (role === Role.VOTER || (role === Role.UNSPECIFIED && base.voter && !hold)) return asVoter(member);
  const held = hold ?? base.held;
  // A file that asks for a hold makes one of self-healing's its own, which rebalancing then respects.
  const isAsAsked = hold === undefined || (hold === base.held && !base.heldByHealing);
  return !base.voter && isAsAsked ? member : { ...asSpare(member), held };
}

/** What differs, in words. They go into audit records, so they name no address. */
export function describeChanges(before: Roster, after: Roster): string[] {
  const changed = after.members.flatMap((member) => {
    const { name, voter, held } = member;
    const old = memberOf(before, name);
    const { add, promote, demote, update } = applyDetails(name);
    if (!old) return `${add} ${voter ? "voter" : held ? "held learner" : "learner"}`;
    const changes = changesOf(old, member).join(", ");
    return [...(old.voter === voter ? [] : [voter ? promote : demote]), ...(changes ? [`${update} ${changes}`] : [])];
  });
  const removed = before.members
    .filter(({ name }) => !memberOf(after, name))
    .map(({ name }) => applyDetails(name).remove);
  const settings = after.policy && describeDifference(before.policy, after.policy);
  return [...changed, ...removed, ...(settings ? [`set ${settings}`] : [])];
}

export function undeclared(goal: Roster, { roster }: Declaration): string[] {
  return goal.members.map(({ name }) => name).filter((name) => !roster?.members.some((each) => each.name === name));
}

export function compareRoster(roster: Roster, request: Declaration): CompareRosterResponse | Refusal {
  try {
    const declaration = { roster: parseDeclared(request.roster), prune: request.prune };
    const goal = goalOf(roster, declaration, (name) => !memberOf(roster, name));
    return create(CompareRosterResponseSchema, {
      differences: describeChanges(roster, goal),
      rosterVersion: roster.version,
      undeclared: undeclared(goal, declaration),
    });
  } catch (error) {
    if (error instanceof InvalidInput) return refuse("INVALID_REQUEST", error.message);
    throw error;
  }
}
