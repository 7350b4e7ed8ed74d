import { EventKind, type Lease, OwnershipService } from "@quorate/api/v1/ownership";
import { askForLease, confirmLease, endLease, findGrant } from "../leases.ts";
import { stampPresence } from "../presences.ts";
import { isRefusal, refuse } from "../refusal.ts";
import { leaseResult, refusedResult } from "../results.ts";
import { checkLeastTtl, checkName, checkTtlForm } from "../validation.ts";
import { clusterVersionOf } from "../versions.ts";
import { defineCommand, defineQuery } from "./operation.ts";

const { method } = OwnershipService;

export const acquireLease = defineCommand({
  method: method.acquireLease,
  command: "acquire",
  scope: "ownership:write",
  version: 1,
  fields: { name: 1, holder: 1, ttl: 1, wait: 1, idempotencyKey: 1 },
  names: ({ name }) => [name],
  check: ({ name, holder, ttl }) => checkName("lease name", name) ?? checkName("holder", holder) ?? checkLeastTtl(ttl),
  checkAtEdge: ({ ttl }) => checkTtlForm(ttl),
  needsOwnCall: ({ wait }) => wait,
  apply(context, { name, holder, ttl }, { waitMs, origin }) {
    const { roster, clockMs } = context.state;
    const lease: Lease = { $typeName: "quorate.v1.Lease", name, holder, epoch: 0n, ttl };
    const actor = clusterVersionOf(roster) === 1 ? "" : (origin?.actor ?? "");
    const place = { lease, actor, expiresMs: BigInt(clockMs) + waitMs, presence: 0n, claim: 0n };
    return askForLease(context, { $typeName: "quorate.storage.v1.Waiter", ...place }, waitMs > 0n);
  },
  respond: ({ lease, ticket }) => ({ lease, waited: ticket !== 0n }),
});

export const renewLease = defineCommand({
  method: method.renewLease,
  command: "renew",
  scope: "ownership:write",
  urgent: true,
  version: 1,
  fields: { name: 1, epoch: 1, idempotencyKey: 1 },
  names: ({ name }) => [name],
  check: ({ name }) => checkName("lease name", name),
  apply(context, request) {
    const grant = findGrant(context.state, request);
    if (isRefusal(grant)) return refusedResult(grant);
    confirmLease(context, grant);
    const presence = context.state.presences.get(grant.presence);
    if (presence) stampPresence(context, presence);
    return leaseResult(grant.lease);
  },
  respond: ({ lease }) => ({ lease }),
});

export const releaseLease = defineCommand({
  method: method.releaseLease,
  command: "release",
  scope: "ownership:write",
  urgent: true,
  version: 1,
  fields: { name: 1, epoch: 1, idempotencyKey: 1 },
  names: ({ name }) => [name],
  check: ({ name }) => checkName("lease name", name),
  apply(context, request) {
    const grant = findGrant(context.state, request);
    if (isRefusal(grant)) return refusedResult(grant);
    endLease(context, grant, EventKind.RELEASED);
    return leaseResult(grant.lease);
  },
  respond: ({ lease }) => ({ lease }),
});

export const getLease = defineQuery({
  method: method.getLease,
  scope: "ownership:read",
  version: 1,
  fields: { name: 1, stale: 1 },
  names: ({ name }) => [name],
  check: ({ name }) => checkName("lease name", name),
  needsOwnCall: ({ stale }) => stale,
  query: ({ name }) => ({ case: "lease", value: name }),
  respond: ({ lease }, { name }) =>
    lease ? { lease } : refuse("UNKNOWN_KEY", `nobody holds the lease ${JSON.stringify(name)}`),
});

export const checkLease = defineQuery({
  method: method.checkLease,
  scope: "ownership:read",
  version: 1,
  fields: { name: 1, epoch: 1 },
  names: ({ name }) => [name],
  check: ({ name }) => checkName("lease name", name),
  query: ({ name }) => ({ case: "lease", value: name }),
  respond: ({ lease }, { epoch }) => ({ current: lease?.epoch === epoch, lease }),
});
