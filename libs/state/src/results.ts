import { create } from "@bufbuild/protobuf";
import type { Refusal } from "@quorate/api/v1/errors";
import { type Lease, type Ownership, type Result, ResultSchema } from "@quorate/api/v1/ownership";

const empty = { ...create(ResultSchema), ownership: undefined, lease: undefined, refusal: undefined };

/** Copied, rather than made by `create`, because every command makes one on every node. */
function result(ownership: Ownership | undefined, lease: Lease | undefined, refusal: Refusal | undefined): Result {
  return { ...empty, ownership, lease, refusal };
}

export const noResult: Result = empty;

export function keyResult(ownership: Ownership | undefined): Result {
  return result(ownership, undefined, undefined);
}

export function leaseResult(lease: Lease | undefined): Result {
  return result(undefined, lease, undefined);
}

export function refusedResult(refusal: Refusal): Result {
  return result(undefined, undefined, refusal);
}

/** How many ordinary results these are as large as. Only a presence's news, with its lists, can be more than one. */
export function weightOf(results: readonly Result[]): number {
  let weight = results.length;
  for (const { news } of results) if (news) weight += Math.floor((news.granted.length + news.lost.length) / 64);
  return weight;
}
