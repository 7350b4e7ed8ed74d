import type { Result } from "@quorate/api/v1/ownership";
import type { BatchStream } from "./batch-stream.ts";
import { outcomeUnknown, type QuorateError } from "./errors.ts";

/** One caller's command or query, from the call until its answer. */
export interface Item {
  readonly message: object;
  /** At least its encoded size. */
  readonly bytes: number;
  /** How many of a batch's places it takes. */
  readonly weight: number;
  readonly deadline: number;
  /** Set if it was made under a sampled span. */
  readonly traceparent?: string | undefined;
  readonly resolve: (result: Result) => void;
  readonly reject: (error: QuorateError) => void;
  settled: boolean;
  batch: PendingBatch | undefined;
}

export interface PendingBatch {
  items: Item[];
  /** Its number in the session. Queries need none, and have 0. */
  sequence: bigint;
  /** An attempt may have committed. From then on the batch is only ever sent again as it is. */
  inDoubt: boolean;
  /** Set while an attempt awaits its answer. */
  stream: BatchStream | undefined;
  /** When that answer is due. */
  due: number;
}

/** Fails an item with `error`, unless it may have committed: then the honest answer is that nobody knows. */
export function fail(item: Item, error: QuorateError): void {
  if (item.settled) return;
  item.settled = true;
  const { batch } = item;
  const exposed = batch !== undefined && batch.sequence !== 0n && (batch.inDoubt || batch.stream !== undefined);
  item.reject(exposed ? outcomeUnknown(error) : error);
}
