import type { Ticket, TimedLease } from "@quorate/api/storage/v1/log";
import type { Waiter } from "@quorate/api/storage/v1/snapshot";
import type { Refusal } from "@quorate/api/v1/errors";
import { EventKind, type Lease, type Result } from "@quorate/api/v1/ownership";
import type { ApplyContext } from "./context.ts";
import { emit } from "./events.ts";
import { limits } from "./limits.ts";
import { refuse } from "./refusal.ts";
import { leaseResult, refusedResult } from "./results.ts";
import type { State } from "./state.ts";

/** An expiry does nothing if a later grant or renewal has applied since the one that it timed. */
export function expire(context: ApplyContext, timed: TimedLease): void {
  const current = context.state.grants.get(timed.name);
  if (current?.lease && current.stamp === timed.stamp) endLease(context, current.lease, EventKind.EXPIRED);
}

export function withdraw(context: ApplyContext, { lease: name, number }: Ticket): void {
  const { state } = context;
  const others = lineFor(state, name).filter((waiter) => waiter.ticket !== number);
  setLine(state, name, others);
  const current = state.grants.get(name);
  if (current?.lease && number !== 0n && current.ticket === number)
    endLease(context, current.lease, EventKind.RELEASED);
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

export function joinLine({ state, index }: ApplyContext, lease: Lease, waitMs: bigint): Result {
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
  if (first?.lease) grantLease(context, first.lease, first.ticket);
}

export function grantLease(context: ApplyContext, asked: Lease, ticket: bigint): Lease {
  const lease = { ...asked, epoch: ++context.state.epoch };
  stampLease(context, lease, ticket);
  emit(context.state, EventKind.ACQUIRED, undefined, lease);
  return lease;
}

export function stampLease({ state, index, touched }: ApplyContext, lease: Lease, ticket: bigint): void {
  state.grants.set(lease.name, { $typeName: "quorate.storage.v1.Grant", lease, stamp: index, ticket });
  touched.push(lease.name);
}

export function endLease(context: ApplyContext, lease: Lease, kind: EventKind): void {
  context.state.grants.delete(lease.name);
  context.touched.push(lease.name);
  emit(context.state, kind, undefined, lease);
  callNext(context, lease.name);
}

export function findLease(state: State, { name, epoch }: Pick<Lease, "name" | "epoch">): Lease | Refusal {
  const lease = state.grants.get(name)?.lease;
  if (lease?.epoch === epoch) return lease;
  const now = lease ? `it is now at epoch ${lease.epoch}` : "nobody holds it";
  const message = `lease ${JSON.stringify(name)} is not held at epoch ${epoch}: ${now}`;
  return { ...refuse("STALE_EPOCH", message), epoch: lease?.epoch ?? 0n };
}
