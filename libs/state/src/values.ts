import type { Refusal } from "@quorate/api/v1/errors";
import type { Lease } from "@quorate/api/v1/ownership";
import { refuse } from "./refusal.ts";
import { formatBytes } from "./sizes.ts";

/** Shared, because even an empty array takes more memory than a short name. */
export const noBytes: Uint8Array = new Uint8Array(0);
const noWaiters: string[] = [];

/** A decoded field is a view, which would keep its whole entry or page in memory. */
export function ownBytes(bytes: Uint8Array): Uint8Array {
  return bytes.length === 0 ? noBytes : new Uint8Array(bytes);
}

export function withoutValue<Row extends { value: Uint8Array }>(row: Row): Row {
  return row.value.length === 0 ? row : { ...row, value: noBytes };
}

export function checkValue(what: string, { length }: Uint8Array, maxBytes: number): Refusal | undefined {
  if (length <= maxBytes) return undefined;
  return refuse("LIMIT_EXCEEDED", `the ${what} has ${length} bytes, and the limit is ${formatBytes(maxBytes)}`);
}

type Terms = Pick<Lease, "name" | "holder" | "ttl" | "value" | "limit"> & Partial<Pick<Lease, "epoch" | "revoked">>;

/** A lease as the state keeps it. A semaphore of one is a plain lease. */
export function leaseOf({ name, holder, ttl, value, limit, epoch = 0n, revoked = false }: Terms): Lease {
  return {
    $typeName: "quorate.v1.Lease",
    name,
    holder,
    epoch,
    ttl,
    value: ownBytes(value),
    limit: limit > 1 ? limit : 0,
    revoked,
    waiters: noWaiters,
  };
}

/** For a row that has just been decoded. */
export function withOwnLease<Row extends { lease?: Lease | undefined }>(row: Row): Row {
  if (row.lease) row.lease = leaseOf(row.lease);
  return row;
}
