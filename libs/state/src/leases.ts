import { durationMs } from "@bufbuild/protobuf/wkt";
import type { Ticket, TimedLease } from "@quorate/api/storage/v1/log";
import type { Grant, Waiter } from "@quorate/api/storage/v1/snapshot";
import type { Refusal } from "@quorate/api/v1/errors";
import { EventKind, type Lease, type Result } from "@quorate/api/v1/ownership";
import { checkBytes } from "./byte-limit.ts";
import { type ApplyContext, endOf, nextSerial } from "./context.ts";
import { emit } from "./events.ts";
import { leaseBytes, lostClaimBytes, waiterBytes } from "./footprint.ts";
import { addWaiter, checkLine, leaveLine, lineFor } from "./lines.ts";
import { refuse } from "./refusal.ts";
import { leaseResult, refusedResult } from "./results.ts";
import type { LivePresence, State } from "./state.ts";
import { checkRoom, checkTtl } from "./validation.ts";

/** Whose a grant is. All three are 0 for a plain lease that did not wait. */
type Tenure = Pick<Grant, "ticket" | "presence" | "claim">;

/** Grants the lease if it is free. Otherwise the applicant joins the line if it `waits`, and is refused if not. */
export function askForLease(context: ApplyContext, applicant: Omit<Waiter, "ticket">, waits: boolean): Result {
  const { state } = context;
  const asked = applicant.lease as Lease;
  const tooLong = checkTtl(state, asked.ttl);
  if (tooLong) return refusedResult(tooLong);
  if (state.leasePauseMs === 0 && !state.grants.get(asked.name)) {
    const { presence, claim } = applicant;
    const full = checkRoom(state, leaseBytes(asked));
    return full ? refusedResult(full) : leaseResult(grantLease(context, asked, { ticket: 0n, presence, claim }));
  }
  const refusal = waits
    ? (checkLine(state, asked.name, applicant.actor) ?? checkBytes(state, waiterBytes(applicant)))
    : leaseHeld(state, asked.name);
  if (refusal) return refusedResult(refusal);
  const ticket = nextSerial(context);
  addWaiter(state, { ...applicant, ticket });
  leaveLine(state, asked.name, () => false);
  return { ...leaseResult(undefined), ticket };
}

/** Gives a lease its full time again. Work may start now, so the ticket that won it can no longer give it up. */
export function confirmLease(context: ApplyContext, { lease, presence, claim }: Grant): void {
  stampLease(context, lease as Lease, { ticket: 0n, presence, claim });
}

/** The lease has a time of its own, and not just that of a presence. */
export function isTimed({ presence, ticket }: Tenure): boolean {
  return presence === 0n || ticket !== 0n;
}

/** An expiry does nothing if a later grant or renewal has applied since the one that it timed. */
export function expireLease(context: ApplyContext, timed: TimedLease): void {
  const current = context.state.grants.get(timed.name);
  if (current && current.stamp === timed.stamp && isTimed(current)) endLease(context, current, EventKind.EXPIRED);
}

export function withdraw(context: ApplyContext, { lease: name, number }: Ticket): void {
  const { state } = context;
  leaveLine(state, name, (waiter) => waiter.ticket === number);
  const current = state.grants.get(name);
  if (number !== 0n && current?.ticket === number) endLease(context, current, EventKind.RELEASED);
}

export function resumeLeases(context: ApplyContext): void {
  if (context.state.leasePauseMs === 0) return;
  context.state.leasePauseMs = 0;
  context.state.leasePauseEndsMs = 0n;
  for (const name of [...context.state.lines.keys()].sort()) callNext(context, name);
}

/** What has become of a place in line. Undefined while it still waits. */
export function turnOf(state: State, { lease: name, number }: Ticket): Result | undefined {
  const current = state.grants.get(name);
  if (current?.ticket === number) return { ...leaseResult(current.lease), ticket: number };
  if (state.lines.get(name)?.some((waiter) => waiter.ticket === number)) return undefined;
  return refusedResult(leaseHeld(state, name));
}

export function leaseHeld(state: State, name: string): Refusal {
  const lease = state.grants.get(name)?.lease;
  if (lease) {
    const message = `lease ${JSON.stringify(name)} is held by ${JSON.stringify(lease.holder)} at epoch ${lease.epoch}`;
    return { ...refuse("LEASE_HELD", message), holder: lease.holder, epoch: lease.epoch };
  }
  if (state.leasePauseMs === 0) return refuse("LEASE_HELD", "the place in line has lapsed: ask again with a new key");
  const pause = `no lease is granted for ${state.leasePauseMs / 1000} s after a recovery`;
  return refuse("LEASE_HELD", `${pause}, as an old holder may still run: if none can, run \`quorate lease resume\``);
}

export function findGrant(state: State, { name, epoch }: Pick<Lease, "name" | "epoch">): Grant | Refusal {
  const grant = state.grants.get(name);
  const lease = grant?.lease;
  if (grant && lease?.epoch === epoch) return grant;
  const now = lease ? `it is now at epoch ${lease.epoch}` : "nobody holds it";
  const message = `lease ${JSON.stringify(name)} is not held at epoch ${epoch}: ${now}`;
  return { ...refuse("STALE_EPOCH", message), epoch: lease?.epoch ?? 0n };
}

export function putGrant(state: State, grant: Grant): void {
  const lease = grant.lease as Lease;
  const { name, epoch } = lease;
  const old = state.grants.get(name)?.lease;
  if (old !== lease) state.bytes.leases += leaseBytes(lease) - (old ? leaseBytes(old) : 0);
  state.grants.set(name, grant);
  const presence = state.presences.get(grant.presence);
  if (!presence) return;
  presence.claims.set(grant.claim, name);
  if (grant.ticket === 0n) presence.granted.delete(grant.claim);
  else {
    presence.granted.set(grant.claim, epoch);
    if (epoch > presence.lastGranted) presence.lastGranted = epoch;
  }
}

/** A claim that still counts on the lease is told that it has lost it. */
export function endLease(context: ApplyContext, grant: Grant, kind: EventKind): void {
  const { state, touched } = context;
  const lease = grant.lease as Lease;
  state.grants.delete(lease.name);
  state.bytes.leases -= leaseBytes(lease);
  if (isTimed(grant)) touched.push(lease.name);
  const presence = state.presences.get(grant.presence);
  presence?.granted.delete(grant.claim);
  if (presence?.claims.delete(grant.claim)) loseClaim(state, presence, grant.claim);
  emit(state, kind, undefined, lease);
  callNext(context, lease.name);
}

export function loseClaim(state: State, presence: LivePresence, claim: bigint): void {
  presence.lost.add(claim);
  countLostClaims(state, presence, 1);
}

export function countLostClaims(state: State, { row }: LivePresence, change: number): void {
  state.shares.waiters.add(row.actor, change);
  state.bytes.leases += change * lostClaimBytes;
}

function callNext(context: ApplyContext, name: string): void {
  const [first] = lineFor(context.state, name);
  leaveLine(context.state, name, (waiter) => waiter === first);
  if (first?.lease) grantLease(context, first.lease, first);
}

function grantLease(context: ApplyContext, asked: Lease, tenure: Tenure): Lease {
  const lease = { ...asked, epoch: ++context.state.epoch };
  stampLease(context, lease, tenure);
  emit(context.state, EventKind.ACQUIRED, undefined, lease);
  return lease;
}

function stampLease({ state, index, touched }: ApplyContext, lease: Lease, tenure: Tenure): void {
  const { ticket, presence, claim } = tenure;
  const endsMs = isTimed(tenure) && lease.ttl ? endOf(state, durationMs(lease.ttl)) : 0n;
  const wasTimed = state.presences.get(presence)?.granted.has(claim);
  putGrant(state, { $typeName: "quorate.storage.v1.Grant", lease, stamp: index, ticket, endsMs, presence, claim });
  if (isTimed(tenure) || wasTimed) touched.push(lease.name);
}
