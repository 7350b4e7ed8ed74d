import type { StoredPresence, Waiter } from "@quorate/api/storage/v1/snapshot";
import type { Lease, Result } from "@quorate/api/v1/ownership";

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

export function leaseBytes({ name, holder }: Lease): number {
  return 512 + textBytes(name) + textBytes(holder);
}

/** More than the lease that it waits for, so that its turn never needs room. */
export function waiterBytes({ lease, actor }: Pick<Waiter, "lease" | "actor">): number {
  return 128 + (lease ? leaseBytes(lease) : 0) + textBytes(actor);
}

export function presenceBytes({ holder, actor, prefix }: Pick<StoredPresence, "holder" | "actor" | "prefix">): number {
  return 1280 + textBytes(holder) + textBytes(actor) + textBytes(prefix);
}

export const lostClaimBytes = 64;

/** Only the text. The rest of a result has a fixed size, which the count of results bounds. */
export function resultBytes(results: readonly Result[]): number {
  let bytes = 0;
  for (const { ownership, lease, refusal } of results) {
    if (ownership) bytes += textBytes(ownership.key);
    if (lease) bytes += textBytes(lease.name) + textBytes(lease.holder);
    if (refusal) bytes += textBytes(refusal.message) + textBytes(refusal.holder);
  }
  return bytes;
}
