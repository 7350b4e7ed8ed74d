import { fromBinary } from "@bufbuild/protobuf";
import { type Payload, PayloadSchema } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Result } from "@quorate/api/v1/ownership";
import type { Entry } from "@quorate/raft";
import { applyBatch } from "./batch.ts";
import { applyChange } from "./change.ts";
import { type ApplyContext, expire } from "./leases.ts";
import { advanceClock } from "./retries.ts";
import type { State } from "./state.ts";

export interface Applied {
  /** For whoever proposed a batch. A change's receipt is kept in the state. */
  readonly answer: Result[] | Refusal | undefined;
  /** The leases that were granted, renewed or ended. */
  readonly touched: readonly string[];
}

export function payloadOf(entry: Entry): Payload {
  return fromBinary(PayloadSchema, entry.data);
}

/** Depends on nothing but the state and the entry: no clock, no randomness, no setting. */
export function apply(state: State, entry: Entry, payload: Payload = payloadOf(entry)): Applied {
  const { clockMs, traceparent, kind } = payload;
  const context: ApplyContext = { state, index: BigInt(entry.index), touched: [] };
  const { touched } = context;
  advanceClock(state, Number(clockMs));
  switch (kind.case) {
    case "batch":
      return { answer: applyBatch(context, kind.value), touched };
    case "change":
      applyChange(context, entry, kind.value, traceparent);
      return { answer: undefined, touched };
    case "expiry":
      for (const timed of kind.value.leases) expire(context, timed);
      return { answer: undefined, touched };
    case undefined:
      return { answer: undefined, touched };
  }
}
