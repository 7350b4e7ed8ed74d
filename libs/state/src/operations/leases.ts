import { durationMs } from "@bufbuild/protobuf/wkt";
import { EventKind, type Lease, OwnershipService } from "@quorate/api/v1/ownership";
import { endLease, findLease, grantLease, joinLine, leaseHeld, stampLease } from "../leases.ts";
import { limits } from "../limits.ts";
import { isRefusal, refuse } from "../refusal.ts";
import { leaseResult, refusedResult } from "../results.ts";
import { maxLeaseMs } from "../roster.ts";
import { checkName, checkRoom } from "../validation.ts";
import { defineCommand, defineQuery } from "./operation.ts";

const { method } = OwnershipService;

export const acquireLease = defineCommand({
  method: method.acquireLease,
  command: "acquire",
  scope: "ownership:write",
  version: 1,
  fields: { name: 1, holder: 1, ttl: 1, wait: 1, idempotencyKey: 1 },
  names: ({ name }) => [name],
  check({ name, holder, ttl }) {
    const tooShort = !ttl || durationMs(ttl) < limits.minLeaseMs;
    const refusal = checkName("lease name", name) ?? checkName("holder", holder);
    return refusal ?? (tooShort ? refuse("INVALID_REQUEST", "a lease needs a ttl of at least 1 s") : undefined);
  },
  needsOwnCall: ({ wait }) => wait,
  apply(context, { name, holder, ttl }, { waitMs }) {
    const { state } = context;
    const longest = maxLeaseMs(state.roster);
    if (ttl && durationMs(ttl) > longest) {
      const message = `the ttl is above the policy's max_lease_ttl of ${longest / 1000} s`;
      return refusedResult(refuse("LIMIT_EXCEEDED", message));
    }
    const asked: Lease = { $typeName: "quorate.v1.Lease", name, holder, epoch: 0n, ttl };
    if (state.leasePauseMs === 0 && !state.grants.get(name)) {
      const full = checkRoom(state);
      return full ? refusedResult(full) : leaseResult(grantLease(context, asked, 0n));
    }
    return waitMs > 0n ? joinLine(context, asked, waitMs) : refusedResult(leaseHeld(state, name));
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
    const lease = findLease(context.state, request);
    if (isRefusal(lease)) return refusedResult(lease);
    // Work may start now, so the ticket that won the lease can no longer give it up.
    stampLease(context, lease, 0n);
    return leaseResult(lease);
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
    const lease = findLease(context.state, request);
    if (isRefusal(lease)) return refusedResult(lease);
    endLease(context, lease, EventKind.RELEASED);
    return leaseResult(lease);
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
