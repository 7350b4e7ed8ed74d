import { create, isFieldSet } from "@bufbuild/protobuf";
import { type Duration, durationMs } from "@bufbuild/protobuf/wkt";
import type { View } from "@quorate/api/internal/v1/control";
import type { Refusal } from "@quorate/api/v1/errors";
import { JoinMode, type Policy, PolicySchema, Promotion } from "@quorate/api/v1/roster";
import { checkVersion, defaultPolicy, limits } from "@quorate/state";
import { InvalidInput, parseZone } from "./input.ts";

const minReplaceMs = 10_000;

/** Checks the fields that are present. */
export function parsePolicy(patch: Policy = create(PolicySchema)): Policy {
  const { promotion, join, targetVoters, replaceFailedAfter, maxLeaseTtl, maxKeys, preferredLeaderZone } = patch;
  const must = (holds: boolean, message: string): void => {
    if (!holds) throw new InvalidInput(message);
  };
  must(promotion === undefined || isNamed(Promotion, promotion), "promotion must be automatic or manual");
  must(join === undefined || isNamed(JoinMode, join), "join must be open, held or off");
  must(within(targetVoters, 1, limits.voters), `target_voters must be from 1 to ${limits.voters}, not ${targetVoters}`);
  must(
    msOf(replaceFailedAfter) === 0 || within(msOf(replaceFailedAfter), minReplaceMs, 365 * 24 * 3_600_000),
    "replace_failed_after must be from 10 s to a year, or 0 to switch it off",
  );
  must(within(msOf(maxLeaseTtl), limits.minLeaseMs, limits.maxLeaseMs), "max_lease_ttl must be from 1 s to 24 h");
  must(within(maxKeys, 1, Number.POSITIVE_INFINITY), "max_keys must be at least 1");
  must(within(patch.maxBytes, 1, 2 ** 40), "max_bytes must be from 1 byte to 1 TiB");
  return { ...patch, preferredLeaderZone: preferredLeaderZone && parseZone(preferredLeaderZone) };
}

/** Why a cluster at this version cannot take these settings. */
export function checkPolicyVersion(patch: Policy | undefined, clusterVersion: number): Refusal | undefined {
  const { maxBytes, rebalanceZones, demoteExtraVoters } = PolicySchema.field;
  const later = [maxBytes, rebalanceZones, demoteExtraVoters].find((field) => patch && isFieldSet(patch, field));
  return later && checkVersion(later.name, 2, clusterVersion);
}

export function mergePolicy(current: Policy = defaultPolicy, patch: Policy = create(PolicySchema)): Policy {
  const present = Object.entries(patch).filter(([field, value]) => value !== undefined && field !== "$unknown");
  return { ...current, ...Object.fromEntries(present) };
}

/** The settings that differ, as `name=value`, for an audit record. Empty if none does. */
export function describeDifference(before: Policy = defaultPolicy, after: Policy): string {
  const old = new Set(settingsOf(before));
  return settingsOf(after)
    .filter((setting) => !old.has(setting))
    .join(" ");
}

/** For a status. It names no figure, since a watch sends a status whenever a warning changes. */
export function warnOfBytes({ roster, usedBytes }: View): string[] {
  const limit = roster?.policy?.maxBytes;
  if (limit === undefined || 10n * usedBytes < 9n * limit) return [];
  return [
    "90% or more of max_bytes is used, and new keys and leases are refused at the limit: forget some, or raise it",
  ];
}

export function msOf(duration: Duration | undefined): number | undefined {
  return duration && durationMs(duration);
}

function settingsOf(policy: Policy): string[] {
  return [
    `promotion=${Promotion[policy.promotion ?? 0]?.toLowerCase()}`,
    `target_voters=${policy.targetVoters}`,
    `join=${JoinMode[policy.join ?? 0]?.toLowerCase()}`,
    `replace_failed_after=${(msOf(policy.replaceFailedAfter) ?? 0) / 1000}s`,
    `require_zone_tolerance=${policy.requireZoneTolerance}`,
    `preferred_leader_zone=${JSON.stringify(policy.preferredLeaderZone)}`,
    `max_lease_ttl=${(msOf(policy.maxLeaseTtl) ?? 0) / 1000}s`,
    `max_keys=${policy.maxKeys}`,
    `rebalance_zones=${policy.rebalanceZones ?? false}`,
    `demote_extra_voters=${policy.demoteExtraVoters ?? false}`,
    ...(policy.maxBytes === undefined ? [] : [`max_bytes=${policy.maxBytes}`]),
  ];
}

function isNamed(names: Record<number, string>, value: number): boolean {
  return value !== 0 && value in names;
}

function within(value: number | bigint | undefined, least: number, most: number): boolean {
  return value === undefined || (value >= least && value <= most);
}
