import { type Duration, durationMs } from "@bufbuild/protobuf/wkt";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import type { Refusal } from "@quorate/api/v1/errors";
import { checkBytes } from "./byte-limit.ts";
import { limits } from "./limits.ts";
import { refuse } from "./refusal.ts";
import { maxLeaseMs } from "./roster.ts";
import type { State } from "./state.ts";

export function checkSize(what: string, text: string, maxBytes: number = limits.nameBytes): Refusal | undefined {
  if (text.length * 3 <= maxBytes || utf8ToBytes(text).length <= maxBytes) return undefined;
  return refuse("LIMIT_EXCEEDED", `the ${what} is longer than the limit of ${maxBytes} bytes`);
}

export function checkName(what: string, text: string): Refusal | undefined {
  return text === "" ? refuse("INVALID_REQUEST", `the ${what} is empty`) : checkSize(what, text);
}

/** Why there cannot be one more key or lease, of this size. */
export function checkRoom(state: State, bytes: number): Refusal | undefined {
  const limit = state.roster.policy?.maxKeys ?? 0;
  if (state.keys.size + state.grants.size < limit) return checkBytes(state, bytes);
  return refuse("LIMIT_EXCEEDED", `the limit of ${limit} keys and leases is reached: forget some, or raise max_keys`);
}

export function checkLeastTtl(ttl: Duration | undefined): Refusal | undefined {
  if (ttl && durationMs(ttl) >= limits.minLeaseMs) return undefined;
  return refuse("INVALID_REQUEST", "a lease needs a ttl of at least 1 s");
}

/** Protobuf's binary form lets any numbers through, and JSON then cannot show a list that holds them. */
export function checkTtlForm(ttl: Duration | undefined): Refusal | undefined {
  if (!ttl || (ttl.nanos >= 0 && ttl.nanos < 1e9)) return undefined;
  return refuse("INVALID_REQUEST", `the ttl's nanos must be from 0 to 999,999,999, not ${ttl.nanos}`);
}

export function checkTtl(state: State, ttl: Duration | undefined): Refusal | undefined {
  const longest = maxLeaseMs(state.roster);
  if (!ttl || durationMs(ttl) <= longest) return undefined;
  return refuse("LIMIT_EXCEEDED", `the ttl is above the policy's max_lease_ttl of ${longest / 1000} s`);
}
