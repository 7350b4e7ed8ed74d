import type { Grant } from "@quorate/api/storage/v1/snapshot";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Lease } from "@quorate/api/v1/ownership";
import { leaseBytes } from "./footprint.ts";
import { refuse } from "./refusal.ts";
import type { State } from "./state.ts";

/** Whose a grant is. All three are 0 for a plain lease that did not wait. */
export type Tenure = Pick<Grant, "ticket" | "presence" | "claim">;

const noGrants: readonly Grant[] = [];

/** Oldest first. Only a semaphore has more than one. */
export function grantsOf(state: State, name: string): readonly Grant[] {
  return state.grants.get(name) ?? noGrants;
}

export function grantAt(state: State, name: string, epoch: bigint): Grant | undefined {
  return grantsOf(state, name).find(({ lease }) => lease?.epoch === epoch);
}

export function grantOfClaim(state: State, name: string, presence: bigint, claim: bigint): Grant | undefined {
  return grantsOf(state, name).find((grant) => grant.presence === presence && grant.claim === claim);
}

export function grantOfTicket(state: State, name: string, ticket: bigint): Grant | undefined {
  return grantsOf(state, name).find((grant) => grant.ticket === ticket);
}

export function findGrant(state: State, { name, epoch }: Pick<Lease, "name" | "epoch">): Grant | Refusal {
  const grant = grantAt(state, name, epoch);
  if (grant) return grant;
  const lease = grantsOf(state, name)[0]?.lease;
  const held = lease?.limit ? "no permit has that epoch" : `it is now at epoch ${lease?.epoch}`;
  const message = `lease ${JSON.stringify(name)} is not held at epoch ${epoch}: ${lease ? held : "nobody holds it"}`;
  return { ...refuse("STALE_EPOCH", message), epoch: lease?.epoch ?? 0n };
}

/** The lease has a time of its own, and not just that of a presence. */
export function isTimed({ presence, ticket }: Tenure): boolean {
  return presence === 0n || ticket !== 0n;
}

/** When it runs out on the cluster's clock, unless it is renewed. 0 if it was last renewed at version 1. */
export function endOfGrant(state: State, grant: Grant): bigint {
  return isTimed(grant) ? grant.endsMs : (state.presences.get(grant.presence)?.row.endsMs ?? 0n);
}

/** Adds the grant, or replaces the one at its epoch. */
export function putGrant(state: State, grant: Grant): void {
  const lease = grant.lease as Lease;
  const { name, epoch } = lease;
  const grants = grantsOf(state, name);
  const at = grants.findIndex((each) => each.lease?.epoch === epoch);
  const old = at < 0 ? undefined : grants[at]?.lease;
  if (old !== lease) state.bytes.leases += leaseBytes(lease) - (old ? leaseBytes(old) : 0);
  state.grants.set(name, at < 0 ? grants.concat(grant) : grants.with(at, grant));
  const presence = state.presences.get(grant.presence);
  if (!presence) return;
  presence.claims.set(grant.claim, name);
  if (grant.ticket === 0n) presence.granted.delete(grant.claim);
  else {
    presence.granted.set(grant.claim, epoch);
    if (epoch > presence.lastGranted) presence.lastGranted = epoch;
  }
}

export function removeGrant(state: State, lease: Lease): void {
  const rest = grantsOf(state, lease.name).filter((each) => each.lease?.epoch !== lease.epoch);
  if (rest.length === 0) state.grants.delete(lease.name);
  else state.grants.set(lease.name, rest);
  state.bytes.leases -= leaseBytes(lease);
}
