import { BatchSchema, type Payload, PayloadSchema } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Result } from "@quorate/api/v1/ownership";
import type { Entry } from "@quorate/raft";
import { applyBatch } from "./batch.ts";
import type { Bequest } from "./bequest.ts";
import { applyChange, prepareChange } from "./change.ts";
import type { ApplyContext, Timed } from "./context.ts";
import { expireWorker, rebalance } from "./groups/handover.ts";
import { findUnknown } from "./known-fields.ts";
import { expireLease } from "./leases.ts";
import { sweepLines } from "./lines.ts";
import { clusterVersionIn, payloadOf } from "./payload.ts";
import { expirePresence } from "./presences.ts";
import { advanceClock } from "./retries.ts";
import type { State } from "./state.ts";
import { clusterVersionOf, newestClusterVersion } from "./versions.ts";

export interface Applied {
  /** For whoever proposed a batch. A change's receipt is kept in the state. */
  readonly answer: Result[] | Refusal | undefined;
  /** The leases, presences and workers whose time started or ended. */
  readonly touched: readonly Timed[];
  /** How many partitions were gone through to rebalance groups, which is work that the entry's size does not show. */
  readonly rebalanced: number;
}

/** Work on an entry that leaves the state as it is. Each step is short, and the last gives what `apply` takes. */
export type Preparation = Iterator<void, Bequest | undefined>;

/**
 * Begins the part of an entry's work that grows with the state, if it may have one. No entry may apply until this
 * one has. Preparing is optional, and makes no difference to the state that `apply` reaches.
 */
export function prepare(state: State, entry: Entry, { kind }: Payload): Preparation | undefined {
  return kind.case === "change" ? prepareChange(state, entry, kind.value) : undefined;
}

/**
 * Depends on nothing but the state and the entry: no clock, no randomness, no setting. Throws, with the
 * state untouched, if the entry holds something that other nodes might act on and this one cannot.
 */
export function apply(state: State, entry: Entry, payload: Payload = payloadOf(entry), prepared?: Bequest): Applied {
  const unknown = unknownIn(entry, payload, Math.max(clusterVersionOf(state.roster), clusterVersionIn(entry)));
  if (unknown) {
    throw new Error(`entry ${entry.index} holds ${unknown}, which this version does not know: run a newer Quorate`);
  }
  const context: ApplyContext = { state, index: BigInt(entry.index), touched: [], unbalanced: new Set() };
  advanceClock(state, Number(payload.clockMs));
  const answer = act(context, entry, payload, prepared);
  let rebalanced = 0;
  for (const group of context.unbalanced) {
    rebalance(context, group);
    rebalanced += group.partitions.length;
  }
  return { answer, touched: context.touched, rebalanced };
}

function act(
  context: ApplyContext,
  entry: Entry,
  { traceparent, kind }: Payload,
  prepared?: Bequest,
): Applied["answer"] {
  switch (kind.case) {
    case "batch":
      return applyBatch(context, kind.value);
    case "change":
      applyChange(context, entry, kind.value, traceparent, prepared);
      return undefined;
    case "expiry":
      for (const timed of kind.value.leases) expireLease(context, timed);
      for (const timed of kind.value.presences) expirePresence(context, timed);
      for (const id of kind.value.workers) expireWorker(context, id);
      return undefined;
    case "comparison":
      sweepLines(context.state);
      return undefined;
    case undefined:
      return undefined;
  }
}

/** At version 1 a leader passed on whatever callers sent, and every node ignored it. Only the kind must be known. */
function unknownIn({ data }: Entry, { kind }: Payload, version: number): string | undefined {
  if (version > newestClusterVersion) return `cluster version ${version}`;
  if (version === 1) return findUnknown(PayloadSchema, data, version, 1)?.what;
  const inBatch = kind.case === "batch" ? findUnknown(BatchSchema, kind.value, version) : undefined;
  return (findUnknown(PayloadSchema, data, version) ?? inBatch)?.what;
}
