import type { Roster } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import { refuse } from "./refusal.ts";
import { formatBytes } from "./sizes.ts";
import type { State } from "./state.ts";
import { clusterVersionOf } from "./versions.ts";

const mebibyte = 2 ** 20;

const defaultMaxBytes = 256 * mebibyte;

/**
 * What counts toward `max_bytes`: all that callers hold, and can give back at once. Events and retry results have
 * bounds of their own. A deletion adds to both, so if they counted here, deleting would make no room.
 */
export function usedBytes({ bytes }: Pick<State, "bytes">): number {
  return bytes.keys + bytes.leases + bytes.records + bytes.groups;
}

/** Why the state cannot grow by this much. */
export function checkBytes(state: State, more: number): Refusal | undefined {
  const limit = state.roster.policy?.maxBytes;
  if (limit === undefined || more <= 0 || usedBytes(state) + more <= Number(limit)) return undefined;
  const wayOut = "delete keys, leases, records or groups, or raise it with `quorate policy set --max-bytes`";
  return refuse("LIMIT_EXCEEDED", `the policy's max_bytes of ${formatBytes(limit)} is reached: ${wayOut}`);
}

/**
 * A roster has the limit exactly from version 2 on. It gets its first as the entry applies, and not from whoever
 * proposed that, so that data written in between is not stranded either.
 */
export function withByteLimit(state: State, roster: Roster): Roster {
  const { policy } = roster;
  const limited = clusterVersionOf(roster) > 1;
  if (!policy || limited === (policy.maxBytes !== undefined)) return roster;
  const roomy = Math.ceil((1.5 * usedBytes(state)) / mebibyte) * mebibyte;
  const maxBytes = limited ? BigInt(Math.max(defaultMaxBytes, roomy)) : undefined;
  return { ...roster, policy: { ...policy, maxBytes } };
}
