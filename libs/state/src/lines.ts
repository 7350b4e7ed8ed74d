import type { Waiter } from "@quorate/api/storage/v1/snapshot";
import type { Refusal } from "@quorate/api/v1/errors";
import { waiterBytes } from "./footprint.ts";
import { limits } from "./limits.ts";
import { refuse } from "./refusal.ts";
import type { State } from "./state.ts";
import { clusterVersionOf } from "./versions.ts";

/** Who waits for a lease, without those whose time is up. */
export function lineFor(state: State, name: string): readonly Waiter[] {
  return (state.lines.get(name) ?? []).filter((waiter) => !hasLapsed(state, waiter));
}

export function checkLine(state: State, name: string, actor: string): Refusal | undefined {
  const long = lineFor(state, name).length >= limits.waitersPerLease;
  if (clusterVersionOf(state.roster) === 1) {
    const message = `too many callers are waiting (${limits.waitersPerLease} a lease, ${limits.waiters} in all)`;
    return long || state.shares.waiters.used >= limits.waiters ? refuse("OVERLOADED", message) : undefined;
  }
  if (!long) return state.shares.waiters.check(actor);
  return refuse("OVERLOADED", `${limits.waitersPerLease} callers already wait for lease ${JSON.stringify(name)}`);
}

export function addWaiter(state: State, waiter: Waiter): void {
  const name = waiter.lease?.name ?? "";
  state.lines.set(name, [...(state.lines.get(name) ?? []), waiter]);
  state.shares.waiters.add(waiter.actor, 1);
  state.bytes.leases += waiterBytes(waiter);
  const presence = state.presences.get(waiter.presence);
  presence?.claims.set(waiter.claim, name);
  presence?.inLine.add(waiter.claim);
}

/** Takes out of a line those who leave, and those whose time is up. */
export function leaveLine(state: State, name: string, leaves: (waiter: Waiter) => boolean): void {
  const line = state.lines.get(name);
  if (!line) return;
  const staying: Waiter[] = [];
  for (const waiter of line) {
    if (!leaves(waiter) && !hasLapsed(state, waiter)) {
      staying.push(waiter);
      continue;
    }
    state.shares.waiters.add(waiter.actor, -1);
    state.bytes.leases -= waiterBytes(waiter);
    const presence = state.presences.get(waiter.presence);
    presence?.claims.delete(waiter.claim);
    presence?.inLine.delete(waiter.claim);
  }
  if (staying.length === 0) state.lines.delete(name);
  else state.lines.set(name, staying);
}

/** Otherwise a waiter whose time is up would count against its actor until someone else touched its line. */
export function sweepLines(state: State): void {
  for (const [name, line] of state.lines) {
    if (line.some((waiter) => hasLapsed(state, waiter))) leaveLine(state, name, () => false);
  }
}

function hasLapsed({ clockMs }: State, { presence, expiresMs }: Waiter): boolean {
  return presence === 0n && expiresMs <= clockMs;
}
