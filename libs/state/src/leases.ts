import { durationMs } from "@bufbuild/protobuf/wkt";
import type { Revocation, Ticket, TimedLease } from "@quorate/api/storage/v1/log";
import type { Grant, Waiter } from "@quorate/api/storage/v1/snapshot";
import type { Refusal } from "@quorate/api/v1/errors";
import { EventKind, type Lease, type Result } from "@quorate/api/v1/ownership";
import { type ApplyContext, endOf, nextSerial } from "./context.ts";
import { emitLease } from "./events.ts";
import { leaseBytes, lostClaimBytes, waiterBytes } from "./footprint.ts";
import { endOfGrant, grantAt, grantOfTicket, grantsOf, isTimed, putGrant, removeGrant, type Tenure } from "./grants.ts";
import { addWaiter, checkLine, leaveLine, lineFor } from "./lines.ts";
import { growing, type Plan } from "./plan.ts";
import { refuse } from "./refusal.ts";
import { leaseResult, refusedResult } from "./results.ts";
import type { LivePresence, State } from "./state.ts";
import { checkTtl } from "./validation.ts";

/** Grants the lease if it is free. Otherwise the applicant joins the line if it `waits`, and is refused if not. */
export function askForLease(context: ApplyContext, applicant: Omit<Waiter, "ticket">, waits: boolean): Plan | Refusal {
  const { state } = context;
  const asked = applicant.lease as Lease;
  const refusal = checkTtl(state, asked.ttl) ?? checkLimit(state, asked);
  if (refusal) return refusal;
  if (isFree(state, asked)) {
    const tenure = { ticket: 0n, presence: applicant.presence, claim: applicant.claim };
    const names = grantsOf(state, asked.name).length === 0 ? 1 : 0;
    return growing(state, names, leaseBytes(asked), () => leaseResult(grantLease(context, asked, tenure)));
  }
  if (!waits) return leaseHeld(state, asked.name);
  const wait = (): Result => {
    const ticket = nextSerial(context);
    addWaiter(state, { ...applicant, ticket });
    leaveLine(state, asked.name, () => false);
    return { ...leaseResult(undefined), ticket };
  };
  return checkLine(state, asked.name, applicant.actor) ?? growing(state, 0, waiterBytes(applicant), wait);
}

function checkLimit(state: State, { name, limit }: Lease): Refusal | undefined {
  const used = (grantsOf(state, name)[0] ?? lineFor(state, name)[0])?.lease;
  if (!used || used.limit === limit) return undefined;
  const use = used.limit ? `a semaphore with a limit of ${used.limit}` : "a plain lease";
  return refuse("INVALID_REQUEST", `${JSON.stringify(name)} is in use as ${use}: all its callers must agree on that`);
}

function isFree(state: State, { name, limit }: Lease): boolean {
  return state.leasePauseMs === 0 && grantsOf(state, name).length < (limit || 1);
}

/** Gives a lease its full time again. Work may start now, so the ticket that won it can no longer give it up. */
export function confirmLease(context: ApplyContext, { lease, presence, claim }: Grant): void {
  stampLease(context, lease as Lease, { ticket: 0n, presence, claim });
}

/** One stamp cannot stand for many permits, and a revoked lease has less than its `ttl` left. */
export function endsByClock({ lease }: Grant): boolean {
  return lease !== undefined && (lease.limit > 0 || lease.revoked);
}

/** An expiry does nothing if a later grant or renewal has applied since the one that it timed. */
export function expireLease(context: ApplyContext, timed: TimedLease): void {
  const { state, touched } = context;
  const grants = grantsOf(state, timed.name);
  if (grants.some(endsByClock)) touched.push(timed.name);
  for (const grant of grants) {
    const over = endsByClock(grant) ? grant.endsMs <= state.clockMs : grant.stamp === timed.stamp;
    if (over && isTimed(grant)) endLease(context, grant, EventKind.EXPIRED);
  }
}

/** A revoked lease leaves its presence, and keeps only the time that its holder has already been promised. */
export function revokeLease(context: ApplyContext, { lease: name, epochs, now }: Revocation): void {
  const { state, index, touched } = context;
  for (const epoch of epochs) {
    const grant = grantAt(state, name, epoch);
    if (!grant?.lease) continue;
    if (now) endLease(context, grant, EventKind.EXPIRED);
    if (now || grant.lease.revoked) continue;
    const lease = { ...grant.lease, revoked: true };
    const endsMs = endOfGrant(state, grant) || endOf(state, lease.ttl ? durationMs(lease.ttl) : 0);
    detachClaim(state, grant);
    putGrant(state, { ...grant, lease, stamp: index, endsMs, ticket: 0n, presence: 0n, claim: 0n });
    touched.push(name);
    emitLease(state, EventKind.REVOKED, lease);
  }
}

export function withdraw(context: ApplyContext, { lease: name, number }: Ticket): void {
  const { state } = context;
  leaveLine(state, name, (waiter) => waiter.ticket === number);
  const won = number === 0n ? undefined : grantOfTicket(state, name, number);
  if (won) endLease(context, won, EventKind.RELEASED);
}

export function resumeLeases(context: ApplyContext): void {
  const { state, unbalanced } = context;
  if (state.leasePauseMs === 0) return;
  state.leasePauseMs = 0;
  state.leasePauseEndsMs = 0n;
  for (const name of [...state.lines.keys()].sort()) callNext(context, name);
  for (const [, group] of state.groups.from("")) unbalanced.add(group);
}

/** What has become of a place in line. Undefined while it still waits. */
export function turnOf(state: State, { lease: name, number }: Ticket): Result | undefined {
  const won = grantOfTicket(state, name, number);
  if (won) return { ...leaseResult(won.lease), ticket: number };
  if (state.lines.get(name)?.some((waiter) => waiter.ticket === number)) return undefined;
  return refusedResult(leaseHeld(state, name));
}

export function leaseHeld(state: State, name: string): Refusal {
  const grants = grantsOf(state, name);
  const lease = grants[0]?.lease;
  if (lease) {
    const { holder, epoch, limit } = lease;
    const message = limit
      ? `${grants.length} of the ${limit} permits of ${JSON.stringify(name)} are held`
      : `lease ${JSON.stringify(name)} is held by ${JSON.stringify(holder)} at epoch ${epoch}`;
    return { ...refuse("LEASE_HELD", message), holder, epoch };
  }
  if (state.leasePauseMs === 0) return refuse("LEASE_HELD", "the place in line has lapsed: ask again with a new key");
  const pause = `no lease is granted for ${state.leasePauseMs / 1000} s after a recovery`;
  return refuse("LEASE_HELD", `${pause}, as an old holder may still run: if none can, run \`quorate lease resume\``);
}

export function endLease(context: ApplyContext, grant: Grant, kind: EventKind): void {
  const { state, touched } = context;
  const lease = grant.lease as Lease;
  removeGrant(state, lease);
  if (isTimed(grant)) touched.push(lease.name);
  detachClaim(state, grant);
  emitLease(state, kind, lease);
  callNext(context, lease.name);
}

/** A claim that still counts on the lease is told that it has lost it. */
function detachClaim(state: State, grant: Grant): void {
  const presence = state.presences.get(grant.presence);
  presence?.granted.delete(grant.claim);
  if (presence?.claims.delete(grant.claim)) loseClaim(state, presence, grant.claim);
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
  const { state } = context;
  const line = lineFor(state, name);
  const called = line.slice(0, (line[0]?.lease?.limit || 1) - grantsOf(state, name).length);
  leaveLine(state, name, (waiter) => called.includes(waiter));
  for (const waiter of called) grantLease(context, waiter.lease as Lease, waiter);
}

function grantLease(context: ApplyContext, asked: Lease, tenure: Tenure): Lease {
  const lease = { ...asked, epoch: ++context.state.epoch };
  stampLease(context, lease, tenure);
  emitLease(context.state, EventKind.ACQUIRED, lease);
  return lease;
}

function stampLease({ state, index, touched }: ApplyContext, lease: Lease, tenure: Tenure): void {
  const { ticket, presence, claim } = tenure;
  const endsMs = isTimed(tenure) && lease.ttl ? endOf(state, durationMs(lease.ttl)) : 0n;
  const wasTimed = state.presences.get(presence)?.granted.has(claim);
  putGrant(state, { $typeName: "quorate.storage.v1.Grant", lease, stamp: index, ticket, endsMs, presence, claim });
  if (isTimed(tenure) || wasTimed) touched.push(lease.name);
}
