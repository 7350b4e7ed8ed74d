import { create } from "@bufbuild/protobuf";
import type { Refusal } from "@quorate/api/v1/errors";
import { type Lease, type Ownership, type Result, ResultSchema } from "@quorate/api/v1/ownership";

import type { DataRecord } from "@quorate/api/v1/records";
import { withoutValue } from "./values.ts";

const empty = { ...create(ResultSchema), ownership: undefined, lease: undefined, refusal: undefined };

/** Copied, rather than made by `create`, because every command makes one on every node. */
function result(ownership: Ownership | undefined, lease: Lease | undefined, refusal: Refusal | undefined): Result {
  return { ...empty, ownership, lease, refusal };
}

export const noResult: Result = empty;

export function keyResult(ownership: Ownership | undefined): Result {
  return result(ownership, undefined, undefined);
}

// The results of commands are kept for retries, so they hold no values. The caller knows what it sent.

export function leaseResult(lease: Lease | undefined): Result {
  return result(undefined, lease && withoutValue(lease), undefined);
}

export function recordResult(record: DataRecord): Result {
  return { ...empty, record: withoutValue(record) };
}

export function refusedResult(refusal: Refusal): Result {
  return result(undefined, undefined, refusal);
}

/** How many ordinary results these are as large as. A presence's news and a transaction can be more than one. */
export function weightOf(results: readonly Result[]): number {
  let weight = results.length;
  for (const { news, transaction } of results) {
    if (news) weight += Math.floor((news.granted.length + news.lost.length + 2 * news.overdue.length) / 64);
    if (transaction) weight += transaction.results.length;
  }
  return weight;
}

/** What the values and lists in the result of a query add to it. */
export function extraBytes({ lease, record, detailed }: Result): number {
  let bytes = (lease ?? record ?? detailed?.lease)?.value.length ?? 0;
  for (const holder of detailed?.lease?.waiters ?? []) bytes += 4 + 3 * holder.length;
  for (const { name, holder } of detailed?.permits ?? []) bytes += 64 + 3 * (name.length + holder.length);
  return bytes;
}
