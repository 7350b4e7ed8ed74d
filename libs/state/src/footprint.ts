import type { StoredPresence, StoredWorker, Waiter } from "@quorate/api/storage/v1/snapshot";
import type { Lease, Result, TransactResult } from "@quorate/api/v1/ownership";
import type { DataRecord } from "@quorate/api/v1/records";

// What each thing counts as. The constants are what it takes in a leader's heap besides its text, rounded up.
// They decide what is refused, so they change only with the cluster version.

const beyondLatin1 = /[\u0100-\uffff]/;

/** One character beyond Latin-1 makes V8 store the whole string at two bytes a unit. */
export function textBytes(text: string): number {
  return beyondLatin1.test(text) ? 2 * text.length : text.length;
}

/** Its home is the roster's own string, so a move changes nothing. */
export function keyBytes(key: string): number {
  return 64 + textBytes(key);
}

export function valueBytes({ length }: Uint8Array): number {
  return length === 0 ? 0 : 256 + length;
}

export function leaseBytes({ name, holder, value }: Lease): number {
  return 512 + textBytes(name) + textBytes(holder) + valueBytes(value);
}

export function recordBytes(record: Pick<DataRecord, "name" | "value"> | undefined): number {
  return record ? 128 + textBytes(record.name) + valueBytes(record.value) : 0;
}

export function groupBytes(name: string): number {
  return 768 + textBytes(name);
}

/** Besides its checkpoint. */
export const partitionBytes = 256;

export function workerBytes({ group, name }: Pick<StoredWorker, "group" | "name">): number {
  return 1024 + textBytes(group) + textBytes(name);
}

export function drainBytes(name: string): number {
  return 128 + textBytes(name);
}

/** More than the lease that it waits for, so that its turn never needs room. */
export function waiterBytes({ lease, actor }: Pick<Waiter, "lease" | "actor">): number {
  return 128 + (lease ? leaseBytes(lease) : 0) + textBytes(actor);
}

export function presenceBytes({ holder, actor, prefix }: Pick<StoredPresence, "holder" | "actor" | "prefix">): number {
  return 1536 + textBytes(holder) + textBytes(actor) + textBytes(prefix);
}

export const lostClaimBytes = 64;

/** Only the text. The rest of a result has a fixed size, which the count of results bounds. */
export function resultBytes(results: readonly Result[]): number {
  let bytes = 0;
  for (const result of results) {
    const { group, refusal, transaction } = result;
    bytes += subjectBytes(result);
    if (group) bytes += textBytes(group.name);
    if (refusal) bytes += textBytes(refusal.message) + textBytes(refusal.holder);
    if (transaction) for (const each of transaction.results) bytes += subjectBytes(each);
  }
  return bytes;
}

function subjectBytes({ ownership, lease, record }: Result | TransactResult): number {
  return lease ? textBytes(lease.name) + textBytes(lease.holder) : textBytes(ownership?.key ?? record?.name ?? "");
}
