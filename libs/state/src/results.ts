import type { Refusal } from "@quorate/api/v1/errors";
import type { Lease, Ownership, Result } from "@quorate/api/v1/ownership";

/** Written out, rather than made by `create`, because every command makes one on every node. */
function result(ownership: Ownership | undefined, lease: Lease | undefined, refusal: Refusal | undefined): Result {
  return { $typeName: "quorate.v1.Result", ownership, lease, refusal, created: false, ticket: 0n };
}

export function keyResult(ownership: Ownership | undefined): Result {
  return result(ownership, undefined, undefined);
}

export function leaseResult(lease: Lease | undefined): Result {
  return result(undefined, lease, undefined);
}

export function refusedResult(refusal: Refusal): Result {
  return result(undefined, undefined, refusal);
}
