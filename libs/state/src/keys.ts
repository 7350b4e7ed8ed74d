import type { Refusal } from "@quorate/api/v1/errors";
import { type AdvanceKeyRequest, EventKind, type Ownership } from "@quorate/api/v1/ownership";
import { emit } from "./events.ts";
import { keyBytes } from "./footprint.ts";
import { refuse } from "./refusal.ts";
import { memberOf } from "./roster.ts";
import type { State } from "./state.ts";

/** Gives a key, new or not, this home and a new epoch. */
export function settleKey(state: State, kind: EventKind, key: string, home: string): Ownership {
  const oldHome = state.keys.get(key)?.home;
  const ownership: Ownership = { $typeName: "quorate.v1.Ownership", key, home, epoch: ++state.epoch };
  emit(state, kind, ownership);
  if (oldHome === undefined) addKey(state, ownership);
  else state.keys.set(key, ownership);
  if (oldHome !== undefined && oldHome !== home) {
    countKeys(state, oldHome, -1);
    countKeys(state, home, 1);
  }
  return ownership;
}

export function addKey(state: State, ownership: Ownership): void {
  state.keys.set(ownership.key, ownership);
  countKeys(state, ownership.home, 1);
  state.bytes.keys += keyBytes(ownership.key);
}

export function dropKey(state: State, ownership: Ownership): void {
  state.keys.delete(ownership.key);
  countKeys(state, ownership.home, -1);
  state.bytes.keys -= keyBytes(ownership.key);
  emit(state, EventKind.FORGOTTEN, ownership);
}

export function countKeys(state: Pick<State, "keysByHome">, home: string, change: number): void {
  const count = (state.keysByHome.get(home) ?? 0) + change;
  if (count === 0) state.keysByHome.delete(home);
  else state.keysByHome.set(home, count);
}

export function findKey(state: State, request: Pick<AdvanceKeyRequest, "key" | "expectedEpoch">): Ownership | Refusal {
  const { key, expectedEpoch } = request;
  const current = state.keys.get(key);
  if (!current) return refuse("UNKNOWN_KEY", `there is no key ${JSON.stringify(key)}: assign it first`);
  if (expectedEpoch === undefined || expectedEpoch === current.epoch) return current;
  const message = `key ${JSON.stringify(key)} is at epoch ${current.epoch}, not ${expectedEpoch}`;
  return { ...refuse("STALE_EPOCH", message), epoch: current.epoch };
}

/** Gives the roster's own string, so that a million keys share it. */
export function findHome(state: State, typed: string): string | Refusal {
  const member = memberOf(state.roster, typed.trim().toLowerCase());
  if (!member) return refuse("UNKNOWN_MEMBER", `a home must be a member, and ${JSON.stringify(typed)} is not one`);
  // The leader looked for this member's keys before it began the removal, and cannot look again.
  if (state.nextRoster && !memberOf(state.nextRoster, member.name)) {
    return refuse("UNKNOWN_MEMBER", `${member.name} is leaving the roster: choose another home`);
  }
  return member.name;
}
