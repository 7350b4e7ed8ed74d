import { durationMs } from "@bufbuild/protobuf/wkt";
import type { Origin, TimedPresence } from "@quorate/api/storage/v1/log";
import type { StoredPresence } from "@quorate/api/storage/v1/snapshot";
import type { Refusal } from "@quorate/api/v1/errors";
import { EventKind } from "@quorate/api/v1/ownership";
import { type ApplyContext, endOf } from "./context.ts";
import { presenceBytes } from "./footprint.ts";
import { grantOfClaim } from "./grants.ts";
import { removeWorker } from "./groups/workers.ts";
import { countLostClaims, endLease, loseClaim } from "./leases.ts";
import { leaveLine } from "./lines.ts";
import { refuse } from "./refusal.ts";
import type { LivePresence, State } from "./state.ts";

export function addPresence(state: State, row: StoredPresence): LivePresence {
  const indexes = { claims: new Map(), inLine: new Set<bigint>(), granted: new Map(), lost: new Set<bigint>() };
  const presence = { row: { ...row, lost: [] }, lastGranted: 0n, workers: new Map(), ...indexes };
  state.presences.set(row.id, presence);
  state.shares.presences.add(row.actor, 1);
  state.bytes.leases += presenceBytes(row);
  for (const claim of row.lost) loseClaim(state, presence, claim);
  return presence;
}

/** Lost claims keep the order in which they were lost, which decides those that the news lists. */
export function storedPresence({ row, lost }: LivePresence): StoredPresence {
  return lost.size === 0 ? row : { ...row, lost: [...lost] };
}

/** To a token that does not cover the opener's prefix, a presence does not exist. */
export function findPresence(state: State, id: bigint, origin: Origin | undefined): LivePresence | undefined {
  const presence = state.presences.get(id);
  return presence?.row.prefix.startsWith(origin?.prefix ?? "") ? presence : undefined;
}

/** Only its own actor may use a presence. Another could fill that actor's shares, or spoil its claim numbers. */
export function findOwnPresence(state: State, id: bigint, origin: Origin | undefined): LivePresence | undefined {
  const presence = findPresence(state, id, origin);
  return presence?.row.actor === (origin?.actor ?? "") ? presence : undefined;
}

export function presenceEnded(id: bigint): Refusal {
  return refuse(
    "PRESENCE_ENDED",
    `presence ${id} has ended, with its leases and places in line, or is another actor's: open a new one`,
  );
}

export function claimInUse(claim: bigint): Refusal {
  return refuse("INVALID_REQUEST", `claim ${claim} is on another lease or group: give each its own number`);
}

/** Why this number cannot stand for a new claim on a lease or a group of this name. */
export function checkNewClaim(presence: LivePresence, claim: bigint, name: string): Refusal | undefined {
  const { row, lost, claims, workers } = presence;
  if (claims.has(claim) || workers.has(claim)) return claimInUse(claim);
  // A copy that was held up must not take a lease which its owner has given up on, and would never release.
  if (lost.has(claim) || claim <= row.droppedThrough) {
    const cause = lost.has(claim) ? "has lost its lease or its place" : "is not above the last one dropped";
    return refuse("CONDITION_FAILED", `claim ${claim} ${cause}: drop it, and claim under a higher number`);
  }
  if (name.startsWith(row.prefix)) return undefined;
  return refuse(
    "INVALID_REQUEST",
    `presence ${row.id} was opened for names that start with ${JSON.stringify(row.prefix)}`,
  );
}

export function stampPresence({ state, index, touched }: ApplyContext, presence: LivePresence): void {
  const { row } = presence;
  if (row.stamp === index) return;
  presence.row = { ...row, stamp: index, endsMs: endOf(state, row.ttl ? durationMs(row.ttl) : 0) };
  touched.push(row.id);
}

/** Gives up the places, the leases and the partitions of these claims. */
export function giveUp(
  context: ApplyContext,
  presence: LivePresence,
  claims: readonly bigint[],
  kind: EventKind,
): void {
  const { state } = context;
  const { id } = presence.row;
  // Places go first, so that no lease passes to a claim that is about to go.
  for (const claim of claims) {
    if (!presence.inLine.has(claim)) continue;
    leaveLine(state, presence.claims.get(claim) ?? "", (waiter) => waiter.presence === id && waiter.claim === claim);
  }
  for (const claim of claims) {
    const name = presence.claims.get(claim);
    const grant = name === undefined ? undefined : grantOfClaim(state, name, id, claim);
    presence.claims.delete(claim);
    if (grant) endLease(context, grant, kind);
    const worker = presence.workers.get(claim);
    if (worker) removeWorker(context, worker);
  }
}

export function endPresence(context: ApplyContext, presence: LivePresence, kind: EventKind): void {
  const { state, touched } = context;
  const { id, actor } = presence.row;
  giveUp(context, presence, ascending([...presence.claims.keys(), ...presence.workers.keys()]), kind);
  state.presences.delete(id);
  state.shares.presences.add(actor, -1);
  state.bytes.leases -= presenceBytes(presence.row);
  countLostClaims(state, presence, -presence.lost.size);
  touched.push(id);
}

/** Like a lease's expiry, it does nothing if the presence has been renewed since. */
export function expirePresence(context: ApplyContext, timed: TimedPresence): void {
  const presence = unrenewed(context.state, timed);
  if (presence) endPresence(context, presence, EventKind.EXPIRED);
}

/** No work can have started under a claim that was never confirmed. A held lease stays for its time. */
export function vacate(context: ApplyContext, timed: TimedPresence): void {
  const presence = unrenewed(context.state, timed);
  if (!presence) return;
  const claims = ascending([...presence.inLine, ...presence.granted.keys()]);
  giveUp(context, presence, claims, EventKind.RELEASED);
  for (const claim of claims) loseClaim(context.state, presence, claim);
}

function unrenewed(state: State, { id, stamp }: TimedPresence): LivePresence | undefined {
  const presence = state.presences.get(id);
  return presence?.row.stamp === stamp ? presence : undefined;
}

/** The order in which claims were indexed depends on whether the node has restored a snapshot. This does not. */
export function ascending(numbers: Iterable<bigint>): bigint[] {
  return [...numbers].sort((a, b) => (a < b ? -1 : 1));
}
