import { create } from "@bufbuild/protobuf";
import { StoredPresenceSchema } from "@quorate/api/storage/v1/snapshot";
import type { Refusal } from "@quorate/api/v1/errors";
import {
  type ClaimLeaseRequest,
  EventKind,
  type Lease,
  OwnershipService,
  type Result,
} from "@quorate/api/v1/ownership";
import { checkBytes } from "../byte-limit.ts";
import { type ApplyContext, nextSerial } from "../context.ts";
import { presenceBytes } from "../footprint.ts";
import { askForLease, confirmLease, countLostClaims } from "../leases.ts";
import { briefNews, turnsOf } from "../presence-reads.ts";
import {
  addPresence,
  endPresence,
  findOwnPresence,
  findPresence,
  giveUp,
  presenceEnded,
  stampPresence,
} from "../presences.ts";
import { refuse } from "../refusal.ts";
import { leaseResult, noResult, refusedResult } from "../results.ts";
import type { LivePresence } from "../state.ts";
import { checkLeastTtl, checkName, checkSize, checkTtl, checkTtlForm } from "../validation.ts";
import { defineCommand } from "./operation.ts";

const { method } = OwnershipService;
const common = { scope: "ownership:write", version: 2, repeatable: true } as const;

function checkNumber(what: string, number: bigint): Refusal | undefined {
  return number === 0n ? refuse("INVALID_REQUEST", `the ${what} is missing: its numbers start at 1`) : undefined;
}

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
    return { ...noResult, news: turnsOf(presence, 0n).news };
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
  fields: { presence: 2, claim: 2, name: 2, holder: 2, wait: 2, awaitNews: 2 },
  names: ({ name }) => [name],
  check: ({ presence, claim, name, holder }) =>
    checkNumber("presence", presence) ??
    checkNumber("claim", claim) ??
    checkName("lease name", name) ??
    checkSize("holder", holder),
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
  respond: ({ lease }) => ({ lease }),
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
  if (presence.claims.get(claim) !== name) {
    return refusedResult(refuse("INVALID_REQUEST", `claim ${claim} is on another lease: give each its own number`));
  }
  const waits = presence.inLine.has(claim) || (awaitNews && presence.granted.has(claim));
  const grant = waits ? undefined : context.state.grants.get(name);
  if (grant) confirmLease(context, grant);
  return leaseResult(grant?.lease);
}

function claimAnew(context: ApplyContext, { row, lost }: LivePresence, request: ClaimLeaseRequest): Result {
  const { claim, name, holder, wait } = request;
  const { id, actor, prefix, ttl } = row;
  // A copy that was held up must not take a lease which its owner has given up on, and would never release.
  if (lost.has(claim) || claim <= row.droppedThrough) {
    const cause = lost.has(claim) ? "has lost its lease or its place" : "is not above the last one dropped";
    return refusedResult(
      refuse("CONDITION_FAILED", `claim ${claim} ${cause}: drop it, and claim under a higher number`),
    );
  }
  if (!name.startsWith(prefix)) {
    return refusedResult(
      refuse("INVALID_REQUEST", `presence ${id} was opened for names that start with ${JSON.stringify(prefix)}`),
    );
  }
  const neglected = lost.size > 0 ? context.state.shares.waiters.check(actor) : undefined;
  if (neglected) return refusedResult(neglected);
  const lease: Lease = { $typeName: "quorate.v1.Lease", name, holder: holder || row.holder, epoch: 0n, ttl };
  return askForLease(
    context,
    { $typeName: "quorate.storage.v1.Waiter", lease, expiresMs: 0n, actor, presence: id, claim },
    wait,
  );
}
