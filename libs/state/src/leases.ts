import { durationMs } from "@bufbuild/protobuf/wkt";
import type { Ticket, TimedLease } from "@quorate/api/storage/v1/log";
import type { Waiter } from "@quorate/api/storage/v1/snapshot";
import type { Refusal } from "@quorate/api/v1/errors";
import {
  type AcquireLeaseRequest,
  EventKind,
  type Lease,
  type ReleaseLeaseRequest,
  type RenewLeaseRequest,
  type Result,
} from "@quorate/api/v1/ownership";
import { emit } from "./events.ts";
import { limits } from "./limits.ts";
import { isRefusal, refuse } from "./refusal.ts";
import { leaseResult, refusedResult } from "./results.ts";
import { maxLeaseMs } from "./roster.ts";
import type { State } from "./state.ts";
import { checkRoom } from "./validation.ts";

/** The entry being applied. */
export interface ApplyContext {
  readonly state: State;
  readonly index: bigint;
  /** Collects the leases whose time starts or ends here, for the leader to time. */
  readonly touched: string[];
}

export function acquire(context: ApplyContext, request: AcquireLeaseRequest, waitMs: bigint): Result {
  const { state } = context;
  const { name, holder, ttl } = request;
  const longest = maxLeaseMs(state.roster);
  if (ttl && durationMs(ttl) > longest) {
    return refusedResult(
      refuse("LIMIT_EXCEEDED", `the ttl is above the policy's max_lease_ttl of ${longest / 1000} s`),
    );
  }
  const asked: Lease = { $typeName: "quorate.v1.Lease", name, holder, epoch: 0n, ttl };
  if (state.leasePauseMs === 0 && !state.grants.get(name)) {
    const full = checkRoom(state);
    return full ? refusedResult(full) : leaseResult(grant(context, asked, 0n));
  }
  return waitMs > 0n ? joinLine(context, asked, waitMs) : refusedResult(leaseHeld(state, name));
}

export function renew(context: ApplyContext, request: RenewLeaseRequest): Result {
  const lease = findLease(context.state, request);
  if (isRefusal(lease)) return refusedResult(lease);
  // Work may start now, so the ticket that won the lease can no longer give it up.
  stamp(context, lease, 0n);
  return leaseResult(lease);
}

export function release(context: ApplyContext, request: ReleaseLeaseRequest): Result {
  const lease = findLease(context.state, request);
  if (isRefusal(lease)) return refusedResult(lease);
  end(context, lease, EventKind.RELEASED);
  return leaseResult(lease);
}

/** An expiry does nothing if a later grant or renewal has applied since the one that it timed. */
export function expire(context: ApplyContext, timed: TimedLease): void {
  const current = context.state.grants.get(timed.name);
  if (current?.lease && current.stamp === timed.stamp) end(context, current.lease, EventKind.EXPIRED);
}

export function withdraw(context: ApplyContext, { lease: name, number }: Ticket): void {
  const { state } = context;
  const others = lineFor(state, name).filter((waiter) => waiter.ticket !== number);
  setLine(state, name, others);
  const current = state.grants.get(name);
  if (current?.lease && number !== 0n && current.ticket === number) end(context, current.lease, EventKind.RELEASED);
}

export function resumeLeases(context: ApplyContext): void {
  if (context.state.leasePauseMs === 0) return;
  context.state.leasePauseMs = 0;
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

export function setLine(state: State, name: string, line: readonly Waiter[]): void {
  state.waiters += line.length - (state.lines.get(name)?.length ?? 0);
  if (line.length === 0) state.lines.delete(name);
  else state.lines.set(name, line);
}

function lineFor(state: State, name: string): Waiter[] {
  return (state.lines.get(name) ?? []).filter((waiter) => waiter.expiresMs > state.clockMs);
}

function joinLine({ state, index }: ApplyContext, lease: Lease, waitMs: bigint): Result {
  const line = lineFor(state, lease.name);
  if (line.length >= limits.waitersPerLease || state.waiters >= limits.waiters) {
    const message = `too many callers are waiting (${limits.waitersPerLease} a lease, ${limits.waiters} in all)`;
    return refusedResult(refuse("OVERLOADED", message));
  }
  const expiresMs = BigInt(state.clockMs) + waitMs;
  setLine(state, lease.name, [...line, { $typeName: "quorate.storage.v1.Waiter", lease, ticket: index, expiresMs }]);
  return { ...leaseResult(undefined), ticket: index };
}

function callNext(context: ApplyContext, name: string): void {
  const [first, ...rest] = lineFor(context.state, name);
  setLine(context.state, name, rest);
  if (first?.lease) grant(context, first.lease, first.ticket);
}

function grant(context: ApplyContext, asked: Lease, ticket: bigint): Lease {
  const lease = { ...asked, epoch: ++context.state.epoch };
  stamp(context, lease, ticket);
  emit(context.state, EventKind.ACQUIRED, undefined, lease);
  return lease;
}

function stamp({ state, index, touched }: ApplyContext, lease: Lease, ticket: bigint): void {
  state.grants.set(lease.name, { $typeName: "quorate.storage.v1.Grant", lease, stamp: index, ticket });
  touched.push(lease.name);
}

function end(context: ApplyContext, lease: Lease, kind: EventKind): void {
  context.state.grants.delete(lease.name);
  context.touched.push(lease.name);
  emit(context.state, kind, undefined, lease);
  callNext(context, lease.name);
}

function findLease(state: State, { name, epoch }: Pick<Lease, "name" | "epoch">): Lease | Refusal {
  const lease = state.grants.get(name)?.lease;
  if (lease?.epoch === epoch) return lease;
  const now = lease ? `it is now at epoch ${lease.epoch}` : "nobody holds it";
  const message = `lease ${JSON.stringify(name)} is not held at epoch ${epoch}: ${now}`;
  return { ...refuse("STALE_EPOCH", message), epoch: lease?.epoch ?? 0n };
}
