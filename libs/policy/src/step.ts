import { create } from "@bufbuild/protobuf";
import type { View } from "@quorate/api/internal/v1/control";
import type { Profile } from "@quorate/api/internal/v1/peer";
import {
  type Change,
  ChangeSchema,
  type Member,
  type Origin,
  type Revocation,
  type Roster,
  type StoredToken,
} from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import { Outcome, type PlannedStep } from "@quorate/api/v1/membership";
import type { Heir } from "@quorate/api/v1/roster";
import { refuse } from "@quorate/state";

/** What a decision rests on. */
export interface Situation {
  readonly view: View;
  readonly roster: Roster;
  /** Who answered at the addresses that the command names. */
  readonly occupants: ReadonlyMap<string, Profile>;
  /** The command's. Only an apply needs it. */
  readonly caller?: { readonly actor: string; readonly fingerprint: string; readonly traceparent: string };
}

/** The next entry that a command needs. It may change nothing: see `changesNothing`. */
export interface Step {
  readonly roster?: Roster;
  /** Where the command ends, if more steps follow this one. */
  readonly goal?: Roster;
  /** This member must have caught up first. */
  readonly awaits?: string;
  readonly heir?: string;
  readonly heirs?: Heir[];
  readonly successor?: string;
  readonly resumeLeases?: boolean;
  readonly revocation?: Revocation;
  readonly newToken?: StoredToken;
  readonly revokedToken?: string;
  /** For the audit record: never an address. */
  readonly detail?: string;
  /** Of an apply: this step and all that follow. */
  readonly plan?: PlannedStep[];
  readonly warnings?: readonly string[];
}

export type Decision = Step | Refusal;

export const noChange: Step = {};

export function changesNothing(step: Step): boolean {
  const { roster, successor, resumeLeases, revocation, newToken, revokedToken } = step;
  return !(roster || successor || resumeLeases || revocation || newToken || revokedToken);
}

export function toChange(step: Step, command: string, target: string, origin: Origin): Change {
  const { roster, heir, heirs, detail, resumeLeases, revocation, newToken, revokedToken } = step;
  return create(ChangeSchema, {
    origin,
    command,
    target: target || step.successor,
    outcome: changesNothing(step) ? Outcome.NO_CHANGE : Outcome.COMMITTED,
    partial: step.goal !== undefined,
    roster,
    heir,
    heirs,
    detail,
    resumeLeases,
    revocation,
    newToken,
    revokedToken,
  });
}

export function asVoter(member: Member): Member {
  return { ...member, voter: true, held: false, heldByHealing: false, reseating: false };
}

export function asHeldLearner(member: Member): Member {
  return { ...member, voter: false, held: true, heldByHealing: false, reseating: false };
}

export function asSpare(member: Member): Member {
  return { ...asHeldLearner(member), held: false };
}

export function unknownMember(name: string): Refusal {
  return refuse("UNKNOWN_MEMBER", `there is no member ${name}: see \`quorate status\`, or add it first`);
}
