import { type Duration, durationMs } from "@bufbuild/protobuf/wkt";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Lease } from "@quorate/api/v1/ownership";
import { checkBytes } from "./byte-limit.ts";
import { limits } from "./limits.ts";
import { refuse } from "./refusal.ts";
import { maxLeaseMs } from "./roster.ts";
import type { State } from "./state.ts";
import { checkValue } from "./values.ts";

export function checkSize(what: string, text: string, maxBytes: number = limits.nameBytes): Refusal | undefined {
  if (text.length * 3 <= maxBytes || utf8ToBytes(text).length <= maxBytes) return undefined;
  return refuse("LIMIT_EXCEEDED", `the ${what} is longer than the limit of ${maxBytes} bytes`);
}

export function checkName(what: string, text: string, maxBytes?: number): Refusal | undefined {
  return text === "" ? refuse("INVALID_REQUEST", `the ${what} is empty`) : checkSize(what, text, maxBytes);
}

export function checkNumber(what: string, number: bigint): Refusal | undefined {
  return number === 0n ? refuse("INVALID_REQUEST", `the ${what} is missing: its numbers start at 1`) : undefined;
}

export function checkPartitionCount(count: number): Refusal | undefined {
  if (count === 0) return refuse("INVALID_REQUEST", "a group needs at least 1 partition");
  if (count <= limits.partitions) return undefined;
  return refuse("LIMIT_EXCEEDED", `a group can have ${limits.partitions} partitions, not ${count}`);
}

/** What an application for a lease may bring besides its names and its `ttl`. */
export function checkTerms({ value, limit }: Pick<Lease, "value" | "limit">): Refusal | undefined {
  if (limit <= limits.permits) return checkValue("lease's value", value, limits.leaseValueBytes);
  return refuse("LIMIT_EXCEEDED", `a semaphore can have ${limits.permits} permits, not ${limit}`);
}

/** What counts toward `max_keys`. */
export function countNames({ keys, grants, dataRecords, groups }: State): number {
  return keys.size + grants.size + dataRecords.size + groups.size;
}

/** Why there cannot be this many more keys, leases, records or groups, of this size in all. */
export function checkRoom(state: State, names: number, bytes: number): Refusal | undefined {
  const limit = state.roster.policy?.maxKeys ?? 0;
  if (names === 0 || countNames(state) + names <= limit) return checkBytes(state, bytes);
  const others = state.dataRecords.size + state.groups.size;
  const what = others === 0 ? "keys and leases" : "keys, leases, records and groups";
  return refuse("LIMIT_EXCEEDED", `the limit of ${limit} ${what} is reached: forget some, or raise max_keys`);
}

export function checkLeastTtl(ttl: Duration | undefined): Refusal | undefined {
  if (ttl && durationMs(ttl) >= limits.minLeaseMs) return undefined;
  return refuse("INVALID_REQUEST", "a lease needs a ttl of at least 1 s");
}

/** Protobuf's binary form lets any numbers through, and JSON then cannot show a list that holds them. */
export function checkTtlForm(ttl: Duration | undefined, what = "ttl"): Refusal | undefined {
  if (!ttl || (ttl.nanos >= 0 && ttl.nanos < 1e9)) return undefined;
  return refuse("INVALID_REQUEST", `the ${what}'s nanos must be from 0 to 999,999,999, not ${ttl.nanos}`);
}

export function checkTtl(state: State, ttl: Duration | undefined, what = "ttl"): Refusal | undefined {
  const longest = maxLeaseMs(state.roster);
  if (!ttl || durationMs(ttl) <= longest) return undefined;
  return refuse("LIMIT_EXCEEDED", `the ${what} is above the policy's max_lease_ttl of ${longest / 1000} s`);
}
