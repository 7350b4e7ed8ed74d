import type { Lease } from "@quorate/api/v1/ownership";
import type { CallOptions } from "../retry.ts";
import type { OwnershipCalls } from "../services.ts";

export interface ObservedLease {
  readonly name: string;
  readonly holder: string;
  readonly epoch: bigint;
  /** The value, read as UTF-8. Empty if there is none. */
  readonly value: string;
  readonly bytes: Uint8Array;
  /** An operator has revoked it, so it ends soon. */
  readonly revoked: boolean;
}

export async function* observe(
  calls: Pick<OwnershipCalls, "observeLease">,
  name: string,
  options?: CallOptions,
): AsyncGenerator<ObservedLease | undefined, void> {
  let last: { readonly lease: Lease | undefined } | undefined;
  for await (const { lease, unchanged } of calls.observeLease({ name }, options)) {
    // After a gap the authority starts again from the present, which is often what was last seen.
    if (unchanged || (last && isSame(last.lease, lease))) continue;
    last = { lease };
    yield lease && describe(lease);
  }
}

function isSame(a: Lease | undefined, b: Lease | undefined): boolean {
  if (!a || !b) return a === b;
  return a.epoch === b.epoch && a.revoked === b.revoked && Buffer.compare(a.value, b.value) === 0;
}

function describe({ name, holder, epoch, value, revoked }: Lease): ObservedLease {
  return { name, holder, epoch, value: Buffer.from(value).toString(), bytes: value, revoked };
}
