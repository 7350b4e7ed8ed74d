import { create } from "@bufbuild/protobuf";
import { StoredPresenceSchema } from "@quorate/api/storage/v1/snapshot";
import {
  type ClaimLeaseRequest,
  EventKind,
  OwnershipService,
  type PresenceNews,
  type Result,
} from "@quorate/api/v1/ownership";
import { checkBytes } from "../byte-limit.ts";
import { type ApplyContext, nextSerial } from "../context.ts";
import { presenceBytes } from "../footprint.ts";
import { grantOfClaim } from "../grants.ts";
import { overdueOf } from "../groups/handover.ts";
import { askForLease, confirmLease, countLostClaims } from "../leases.ts";
import { carryOut } from "../plan.ts";
import { briefNews, turnsOf } from "../presence-reads.ts";
import {
  addPresence,
  checkNewClaim,
  claimInUse,
  endPresence,
  findOwnPresence,
  findPresence,
  giveUp,
  presenceEnded,
  stampPresence,
} from "../presences.ts";
import { leaseResult, noResult, refusedResult } from "../results.ts";
import type { LivePresence } from "../state.ts";
import { checkLeastTtl, checkName, checkNumber, checkSize, checkTerms, checkTtl, checkTtlForm } from "../validation.ts";
import { leaseOf } from "../values.ts";
import { defineCommand } from "./operation.ts";

const { method } = OwnershipService;
const common = { scope: "ownership:write", version: 2, repeatable: true } as const;

export const openPresence = defineCommand({
  ...common,
  method: method.openPresence,
  command: "openPresence",
  fields: { holder: 2, ttl: 2 },
  names: () => [],
  check: ({ holder, ttl }) => checkName("holder", holder) ?? checkLeastTtl(ttl) ?? checkTtlForm(ttl),
  // An authority of version 1 says that it lacks the call, where it would put an unknown command in the log.
  needsOwnCall: () => true,
  apply(context, { holder, ttl }, { origin }) {
    const { state } = context;
    const { actor = "", prefix = "" } = origin ?? {};
    const refusal =
      checkTtl(state, ttl) ??
      state.shares.presences.check(actor) ??
      checkBytes(state, presenceBytes({ holder, actor, prefix }));
    if (refusal) return refusedResult(refusal);
    const presence = addPresence(
      state,
      create(StoredPresenceSchema, { id: nextSerial(context), holder, ttl, actor, prefix }),
    );
    stampPresence(context, presence);
    return { ...noResult, news: briefNews(presence) };
  },
  respond: ({ news }) => ({ presence: news?.presence ?? 0n }),
});

export const renewPresence = defineCommand({
  ...common,
  method: method.renewPresence,
  command: "renewPresence",
  urgent: true,
  fields: { presence: 2 },
  names: () => [],
  check: ({ presence }) => checkNumber("presence", presence),
  apply(context, request, { origin }) {
    const presence = findOwnPresence(context.state, request.presence, origin);
    if (!presence) return refusedResult(presenceEnded(request.presence));
    stampPresence(context, presence);
    const news = turnsOf(presence, 0n).news as PresenceNews;
    return { ...noResult, news: { ...news, overdue: overdueOf(context.state, presence) } };
  },
  respond: ({ news }) => ({ news }),
});

export const closePresence = defineCommand({
  ...common,
  method: method.closePresence,
  command: "closePresence",
  urgent: true,
  fields: { presence: 2 },
  names: () => [],
  check: ({ presence }) => checkNumber("presence", presence),
  apply(context, request, { origin }) {
    const presence = findPresence(context.state, request.presence, origin);
    if (presence) endPresence(context, presence, EventKind.RELEASED);
    return noResult;
  },
  respond: () => ({}),
});

export const claimLease = defineCommand({
  ...common,
  method: method.claimLease,
  command: "claim",
  fields: { presence: 2, claim: 2, name: 2, holder: 2, wait: 2, awaitNews: 2, value: 2, limit: 2 },
  names: ({ name }) => [name],
  check: ({ presence, claim, name, holder, value, limit }) =>
    checkNumber("presence", presence) ??
    checkNumber("claim", claim) ??
    checkName("lease name", name) ??
    checkSize("holder", holder) ??
    checkTerms({ value, limit }),
  needsOwnCall: ({ wait }) => wait,
  apply(context, request, { origin }) {
    const presence = findOwnPresence(context.state, request.presence, origin);
    if (!presence) return refusedResult(presenceEnded(request.presence));
    stampPresence(context, presence);
    const result = presence.claims.has(request.claim)
      ? claimAgain(context, presence, request)
      : claimAnew(context, presence, request);
    return presence.inLine.size + presence.granted.size === 0 ? result : { ...result, news: briefNews(presence) };
  },
  respond: ({ lease }, { value }) => ({ lease: lease && { ...lease, value } }),
});

export const dropClaim = defineCommand({
  ...common,
  method: method.dropClaim,
  command: "dropClaim",
  urgent: true,
  fields: { presence: 2, claim: 2 },
  names: () => [],
  check: ({ presence, claim }) => checkNumber("presence", presence) ?? checkNumber("claim", claim),
  apply(context, { presence: id, claim }, { origin }) {
    const presence = findOwnPresence(context.state, id, origin);
    if (!presence) return noResult;
    giveUp(context, presence, [claim], EventKind.RELEASED);
    if (presence.lost.delete(claim)) countLostClaims(context.state, presence, -1);
    if (claim > presence.row.droppedThrough) presence.row = { ...presence.row, droppedThrough: claim };
    return noResult;
  },
  respond: () => ({}),
});

function claimAgain(context: ApplyContext, presence: LivePresence, request: ClaimLeaseRequest): Result {
  const { claim, name, awaitNews } = request;
  if (presence.claims.get(claim) !== name) return refusedResult(claimInUse(claim));
  const waits = presence.inLine.has(claim) || (awaitNews && presence.granted.has(claim));
  const grant = waits ? undefined : grantOfClaim(context.state, name, presence.row.id, claim);
  if (grant) confirmLease(context, grant);
  return leaseResult(grant?.lease);
}

function claimAnew(context: ApplyContext, presence: LivePresence, request: ClaimLeaseRequest): Result {
  const { claim, name, holder, wait } = request;
  const { row, lost } = presence;
  const { id, actor, ttl } = row;
  const refusal =
    checkNewClaim(presence, claim, name) ?? (lost.size > 0 ? context.state.shares.waiters.check(actor) : undefined);
  if (refusal) return refusedResult(refusal);
  const lease = leaseOf({ ...request, holder: holder || row.holder, ttl });
  const applicant = {
    $typeName: "quorate.storage.v1.Waiter",
    lease,
    expiresMs: 0n,
    actor,
    presence: id,
    claim,
  } as const;
  return carryOut(askForLease(context, applicant, wait));
}
