import { create } from "@bufbuild/protobuf";
import { type Duration, durationFromMs } from "@bufbuild/protobuf/wkt";
import { JoinMode, type Policy, PolicySchema, Promotion } from "@quorate/api/v1/roster";
import { parseDuration } from "./quantities.ts";

export const promotions = { automatic: Promotion.AUTOMATIC, manual: Promotion.MANUAL };
export const joinModes = { open: JoinMode.OPEN, held: JoinMode.HELD, off: JoinMode.OFF };

/** The policy as a person gives it, in flags or in a file. */
export interface TypedPolicy {
  promotion?: keyof typeof promotions;
  targetVoters?: number;
  join?: keyof typeof joinModes;
  replaceFailedAfter?: number;
  requireZoneTolerance?: boolean;
  rebalanceZones?: boolean;
  demoteExtraVoters?: boolean;
  preferredLeaderZone?: string;
  maxLeaseTtl?: number;
  maxKeys?: number;
  maxBytes?: bigint;
}

export function parseFailureTime(text: string): number {
  return text.trim().toLowerCase() === "off" ? 0 : parseDuration(text);
}

/** What is absent leaves the policy as it is. */
export function policyOf(typed: TypedPolicy): Policy {
  const duration = (ms: number | undefined): Duration | undefined => (ms === undefined ? ms : durationFromMs(ms));
  return create(PolicySchema, {
    promotion: typed.promotion && promotions[typed.promotion],
    targetVoters: typed.targetVoters,
    join: typed.join && joinModes[typed.join],
    replaceFailedAfter: duration(typed.replaceFailedAfter),
    requireZoneTolerance: typed.requireZoneTolerance,
    rebalanceZones: typed.rebalanceZones,
    demoteExtraVoters: typed.demoteExtraVoters,
    preferredLeaderZone: typed.preferredLeaderZone,
    maxLeaseTtl: duration(typed.maxLeaseTtl),
    maxKeys: typed.maxKeys,
    maxBytes: typed.maxBytes,
  });
}
