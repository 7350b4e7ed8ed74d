import type { Member, Roster } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import type { DemoteMemberRequest, RemoveMemberRequest } from "@quorate/api/v1/membership";
import { Promotion } from "@quorate/api/v1/roster";
import { memberOf, refuse, votersOf, withMember, withoutMember } from "@quorate/state";
import { checkKeys } from "./guards.ts";
import { asHeldLearner, asVoter, type Decision, noChange, type Situation, unknownMember } from "./step.ts";
import { progressOf } from "./tolerance.ts";

export function reviewPromote({ roster }: Situation, name: string): Decision {
  const member = memberOf(roster, name);
  if (!member) return unknownMember(name);
  return member.voter ? noChange : { roster: withMember(roster, asVoter(member)), awaits: name };
}

export function reviewDemote({ roster }: Situation, request: DemoteMemberRequest): Decision {
  const member = memberOf(roster, request.name);
  if (!member) return unknownMember(request.name);
  if (!member.voter && member.held && !member.heldByHealing && !member.reseating) return noChange;
  const floor = checkFloor(roster, member);
  if (floor && !request.belowTarget) return floor;
  return { roster: withMember(roster, asHeldLearner(member)), detail: floor ? "below target" : "" };
}

export function reviewRemove({ view, roster }: Situation, request: RemoveMemberRequest): Decision {
  const { name, keysTo: heir } = request;
  const member = memberOf(roster, name);
  if (!member) return noChange;
  const floor = checkFloor(roster, member);
  if (floor && !request.belowTarget) return floor;
  if (heir === name)
    return refuse("INVALID_REQUEST", `${name} cannot inherit its own keys: name a member that remains`);
  if (heir !== "" && !memberOf(roster, heir)) return unknownMember(heir);
  const detail = [floor && "below target", heir && `keys to ${heir}`].filter(Boolean).join(", ");
  const orphans = checkKeys(name, Number(progressOf(view, name).keys), heir);
  return orphans ?? { roster: withoutMember(roster, name), heir, detail };
}

/** The target that automation aims for, if so many voters fall short of it. */
export function missedTarget({ policy }: Roster, voters: number): number | undefined {
  const { promotion, targetVoters = 0 } = policy ?? {};
  return promotion !== Promotion.MANUAL && voters < targetVoters ? targetVoters : undefined;
}

/** The last voter is left to the guard that no flag waives. */
function checkFloor(roster: Roster, { name, voter }: Member): Refusal | undefined {
  const remaining = votersOf(roster).length - 1;
  const targetVoters = missedTarget(roster, remaining);
  if (!voter || !targetVoters || remaining === 0) return undefined;
  const waysOut = `replace it (\`quorate member replace\`), lower the target (\`quorate policy set --target-voters ${remaining}\`), or pass --below-target`;
  return refuse(
    "BELOW_TARGET",
    `without ${name}, ${remaining} of the target of ${targetVoters} voters remain: ${waysOut}`,
  );
}
