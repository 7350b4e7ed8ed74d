import type { View } from "@quorate/api/internal/v1/control";
import type { Batch } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Effect, GetStatusResponse, Receipt } from "@quorate/api/v1/membership";
import type {
  AcquireLeaseRequest,
  Command,
  ListKeysRequest,
  ListKeysResponse,
  ListLeasesRequest,
  ListLeasesResponse,
  Query,
  Result,
  WatchRequest,
  WatchResponse,
} from "@quorate/api/v1/ownership";
import type { MembershipCommand } from "@quorate/policy";

/** An authenticated call. */
export interface Caller {
  readonly actor: string;
  /** On the monotonic clock: when the answer is due. */
  readonly deadline: number;
  readonly traceparent: string;
  /** Aborts when the caller has gone. */
  readonly signal?: AbortSignal | undefined;
}

export type Refusable<T> =
  { readonly value: T; readonly refusal?: undefined } | { readonly value?: undefined; readonly refusal: Refusal };

/** A dry run has only the effect, and a retry may have only the receipt. */
export interface Changed {
  readonly receipt?: Receipt | undefined;
  readonly effect?: Effect | undefined;
}

/**
 * Everything that the authority does once a caller is known and allowed. Each method validates its
 * own request, and none rejects.
 */
export interface Authority {
  change(command: MembershipCommand, caller: Caller): Promise<Refusable<Changed>>;
  /** Leaves `authority` for the edge to fill in. */
  status(caller: Caller): Promise<Refusable<GetStatusResponse>>;
  /** Ends after a refusal, or when the caller's signal aborts. The deadline does not apply. */
  watchStatus(afterVersion: bigint | undefined, caller: Caller): AsyncIterable<Refusable<GetStatusResponse>>;
  /** A linearizable view, for the policy and the head of the audit chain. */
  view(caller: Caller): Promise<Refusable<View>>;

  /** One command of a plain client. Its `idempotencyKey` may be empty. */
  write(command: Command, caller: Caller): Promise<Refusable<Result>>;
  /** A batch under the client's own session. */
  writeBatch(batch: Pick<Batch, "session" | "commands">, caller: Caller): Promise<Refusable<Result[]>>;
  /** Waits in line if the request says so. The result has a ticket if it did. */
  acquire(request: AcquireLeaseRequest, caller: Caller): Promise<Refusable<Result>>;
  read(queries: Query[], stale: boolean, caller: Caller): Promise<Refusable<Result[]>>;
  listKeys(request: ListKeysRequest, caller: Caller): Promise<Refusable<ListKeysResponse>>;
  listLeases(request: ListLeasesRequest, caller: Caller): Promise<Refusable<ListLeasesResponse>>;
  /** Moves on only as fast as it is consumed. It ends as `watchStatus` does, and when no leader answers. */
  watch(request: WatchRequest, caller: Caller): AsyncIterable<Refusable<WatchResponse>>;

  /** What is known right now, without asking any node. */
  known(): Known;
  close(): void;
}

export interface Known {
  /** The highest generation seen, or 0. */
  readonly generation: bigint;
  readonly clusterVersion: number;
  readonly leaderAddress: string | undefined;
  readonly controlEndpoints: readonly string[];
}
