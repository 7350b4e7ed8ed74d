import { EventKind, type Lease, OwnershipService } from "@quorate/api/v1/ownership";
import { emitLease } from "../events.ts";
import { valueBytes } from "../footprint.ts";
import { findGrant, putGrant } from "../grants.ts";
import { askForLease, confirmLease, endLease } from "../leases.ts";
import { growing, inPlace } from "../plan.ts";
import { stampPresence } from "../presences.ts";
import { isRefusal, refuse } from "../refusal.ts";
import { leaseResult } from "../results.ts";
import { checkLeastTtl, checkName, checkTerms, checkTtlForm } from "../validation.ts";
import { leaseOf, ownBytes } from "../values.ts";
import { clusterVersionOf } from "../versions.ts";
import { definePlanned, defineQuery } from "./operation.ts";

const { method } = OwnershipService;

export const acquireLease = definePlanned({
  method: method.acquireLease,
  command: "acquire",
  scope: "ownership:write",
  version: 1,
  fields: { name: 1, holder: 1, ttl: 1, wait: 1, value: 2, limit: 2, idempotencyKey: 1 },
  names: ({ name }) => [name],
  check: (request) =>
    checkName("lease name", request.name) ??
    checkName("holder", request.holder) ??
    checkLeastTtl(request.ttl) ??
    checkTerms(request),
  checkAtEdge: ({ ttl }) => checkTtlForm(ttl),
  needsOwnCall: ({ wait }) => wait,
  plan(context, request, { waitMs, origin }) {
    const { roster, clockMs } = context.state;
    const actor = clusterVersionOf(roster) === 1 ? "" : (origin?.actor ?? "");
    const place = { lease: leaseOf(request), actor, expiresMs: BigInt(clockMs) + waitMs, presence: 0n, claim: 0n };
    return askForLease(context, { $typeName: "quorate.storage.v1.Waiter", ...place }, waitMs > 0n);
  },
  respond: ({ lease, ticket }, { value }) => ({ lease: lease && { ...lease, value }, waited: ticket !== 0n }),
});

export const renewLease = definePlanned({
  method: method.renewLease,
  command: "renew",
  scope: "ownership:write",
  urgent: true,
  version: 1,
  fields: { name: 1, epoch: 1, idempotencyKey: 1 },
  names: ({ name }) => [name],
  check: ({ name }) => checkName("lease name", name),
  plan(context, request) {
    const grant = findGrant(context.state, request);
    if (isRefusal(grant)) return grant;
    if (grant.lease?.revoked) {
      const message = `lease ${JSON.stringify(request.name)} was revoked by an operator: stop its work, and release it`;
      return { ...refuse("STALE_EPOCH", message), epoch: request.epoch };
    }
    return inPlace(() => {
      confirmLease(context, grant);
      const presence = context.state.presences.get(grant.presence);
      if (presence) stampPresence(context, presence);
      return leaseResult(grant.lease);
    });
  },
  respond: ({ lease }) => ({ lease }),
});

export const releaseLease = definePlanned({
  method: method.releaseLease,
  command: "release",
  scope: "ownership:write",
  urgent: true,
  version: 1,
  fields: { name: 1, epoch: 1, idempotencyKey: 1 },
  names: ({ name }) => [name],
  check: ({ name }) => checkName("lease name", name),
  plan(context, request) {
    const grant = findGrant(context.state, request);
    if (isRefusal(grant)) return grant;
    return inPlace(() => {
      endLease(context, grant, EventKind.RELEASED);
      return leaseResult(grant.lease);
    });
  },
  respond: ({ lease }) => ({ lease }),
});

export const setLeaseValue = definePlanned({
  method: method.setLeaseValue,
  command: "setLeaseValue",
  scope: "ownership:write",
  version: 2,
  fields: { name: 2, epoch: 2, value: 2, idempotencyKey: 2 },
  names: ({ name }) => [name],
  check: ({ name, value }) => checkName("lease name", name) ?? checkTerms({ value, limit: 0 }),
  plan({ state }, request) {
    const grant = findGrant(state, request);
    if (isRefusal(grant)) return grant;
    const old = grant.lease as Lease;
    return growing(state, 0, valueBytes(request.value) - valueBytes(old.value), () => {
      const lease = { ...old, value: ownBytes(request.value) };
      putGrant(state, { ...grant, lease });
      emitLease(state, EventKind.VALUE_SET, lease);
      return leaseResult(lease);
    });
  },
  respond: ({ lease }, { value }) => ({ lease: lease && { ...lease, value } }),
});

export const getLease = defineQuery({
  method: method.getLease,
  scope: "ownership:read",
  version: 1,
  fields: { name: 1, stale: 1 },
  names: ({ name }) => [name],
  check: ({ name }) => checkName("lease name", name),
  needsOwnCall: ({ stale }) => stale,
  query: ({ name }) => ({ kind: { case: "lease", value: name }, detailed: true }),
  respond: ({ detailed, lease = detailed?.lease }, { name }) =>
    lease
      ? { lease, permits: detailed?.permits ?? [] }
      : refuse("UNKNOWN_KEY", `nobody holds the lease ${JSON.stringify(name)}`),
});

export const checkLease = defineQuery({
  method: method.checkLease,
  scope: "ownership:read",
  version: 1,
  fields: { name: 1, epoch: 1 },
  names: ({ name }) => [name],
  check: ({ name }) => checkName("lease name", name),
  query: ({ name, epoch }) => ({ kind: { case: "lease", value: name }, epoch }),
  respond: ({ lease }, { epoch }) => ({ current: lease?.epoch === epoch, lease }),
});
