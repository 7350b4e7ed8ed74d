import { durationMs } from "@bufbuild/protobuf/wkt";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Command } from "@quorate/api/v1/ownership";
import { limits } from "./limits.ts";
import { refuse } from "./refusal.ts";
import type { State } from "./state.ts";

export function checkSize(what: string, text: string, maxBytes: number = limits.nameBytes): Refusal | undefined {
  if (text.length * 3 <= maxBytes || utf8ToBytes(text).length <= maxBytes) return undefined;
  return refuse("LIMIT_EXCEEDED", `the ${what} is longer than the limit of ${maxBytes} bytes`);
}

export function checkName(what: string, text: string): Refusal | undefined {
  return text === "" ? refuse("INVALID_REQUEST", `the ${what} is empty`) : checkSize(what, text);
}

/** What can be said against a command without looking at the state. */
export function checkCommand({ kind }: Command): Refusal | undefined {
  switch (kind.case) {
    case "assign":
    case "transfer":
      return checkName("key", kind.value.key) ?? checkName("home", kind.value.home);
    case "advance":
    case "forget":
      return checkName("key", kind.value.key);
    case "renew":
    case "release":
      return checkName("lease name", kind.value.name);
    case "acquire": {
      const { name, holder, ttl } = kind.value;
      const tooShort = !ttl || durationMs(ttl) < limits.minLeaseMs;
      const refusal = checkName("lease name", name) ?? checkName("holder", holder);
      return refusal ?? (tooShort ? refuse("INVALID_REQUEST", "a lease needs a ttl of at least 1 s") : undefined);
    }
    case undefined:
      return refuse("INVALID_REQUEST", "the command is empty, or of a kind that this version does not know");
  }
}

export function checkRoom(state: State): Refusal | undefined {
  const limit = state.roster.policy?.maxKeys ?? 0;
  if (state.keys.size + state.grants.size < limit) return undefined;
  return refuse("LIMIT_EXCEEDED", `the limit of ${limit} keys and leases is reached: forget some, or raise max_keys`);
}
