import type { View } from "@quorate/api/internal/v1/control";
import type { Batch } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Finding } from "@quorate/api/v1/findings";
import type {
  GetAssignmentRequest,
  GetAssignmentResponse,
  GetGroupRequest,
  GetGroupResponse,
  ListGroupsRequest,
  ListGroupsResponse,
} from "@quorate/api/v1/groups";
import type { Effect, GetStatusResponse, Receipt } from "@quorate/api/v1/membership";
import type {
  Command,
  ListKeysRequest,
  ListKeysResponse,
  ListLeasesRequest,
  ListLeasesResponse,
  ListPresencesRequest,
  ListPresencesResponse,
  ObserveLeaseRequest,
  ObserveLeaseResponse,
  PresenceNews,
  Query,
  Result,
  WatchRequest,
  WatchResponse,
} from "@quorate/api/v1/ownership";
import type {
  OwnershipServiceListRecordsRequest as ListRecordsRequest,
  OwnershipServiceListRecordsResponse as ListRecordsResponse,
} from "@quorate/api/v1/records";
import type { Share } from "@quorate/api/v1/roster";
import type { Token } from "@quorate/api/v1/tokens";
import type { MembershipCommand } from "@quorate/policy";

/** An authenticated call. */
export interface Caller {
  readonly actor: string;
  /** What its token is limited to, if anything. */
  readonly prefix?: string | undefined;
  /** On the monotonic clock: when the answer is due. */
  readonly deadline: number;
  readonly traceparent: string;
  /** Aborts when the caller has gone. */
  readonly signal?: AbortSignal | undefined;
}

/** For work that only looks now and then whether its caller has gone. */
export interface PolledCaller extends Omit<Caller, "signal"> {
  readonly signal?: Pick<AbortSignal, "aborted"> | undefined;
}

export type Refusable<T> =
  { readonly value: T; readonly refusal?: undefined } | { readonly value?: undefined; readonly refusal: Refusal };

/** A dry run has only the effect, and a retry may have only the receipt. */
export interface Changed {
  readonly receipt?: Receipt | undefined;
  readonly effect?: Effect | undefined;
}

type List<Request, Response> = (request: Request, caller: Caller) => Promise<Refusable<Response>>;

/** The reads that answer a page at a time. */
export interface Lists {
  readonly listKeys: List<ListKeysRequest, ListKeysResponse>;
  readonly listLeases: List<ListLeasesRequest, ListLeasesResponse>;
  readonly listPresences: List<ListPresencesRequest, ListPresencesResponse>;
  readonly listRecords: List<ListRecordsRequest, ListRecordsResponse>;
  readonly listGroups: List<ListGroupsRequest, ListGroupsResponse>;
  readonly getGroup: List<GetGroupRequest, GetGroupResponse>;
}

/**
 * Everything that the authority does once a caller is known and allowed. Each method validates its
 * own request, and none rejects.
 */
export interface Authority extends Lists {
  change(command: MembershipCommand, caller: Caller): Promise<Refusable<Changed>>;
  /** Leaves `authority` for the edge to fill in. */
  status(caller: Caller): Promise<Refusable<GetStatusResponse>>;
  /** Ends after a refusal, or when the caller's signal aborts. The deadline does not apply. */
  watchStatus(afterVersion: bigint | undefined, caller: Caller): AsyncIterable<Refusable<GetStatusResponse>>;
  /** A linearizable view, for the policy and the head of the audit chain. */
  view(caller: Caller): Promise<Refusable<View>>;
  /** Linearizable, and sorted by name. */
  listTokens(caller: Caller): Promise<Refusable<Token[]>>;
  readonly tokens: ClusterTokens;

  /** One command of a plain client. It waits in line if it says so, and its `idempotencyKey` may be empty. */
  write(command: Command, caller: Caller): Promise<Refusable<Result>>;
  /** A batch under the client's own session. */
  writeBatch(batch: Pick<Batch, "session" | "commands">, caller: Caller): Promise<Refusable<Result[]>>;
  /** For a stream of batches. `tell` is given the news of each presence that waits, one at a time. */
  attend(caller: Caller, tell: (news: PresenceNews) => Promise<void> | void): Attendance;
  read(queries: Query[], stale: boolean, caller: Caller): Promise<Refusable<Result[]>>;
  getAssignment(request: GetAssignmentRequest, caller: Caller): Promise<Refusable<GetAssignmentResponse>>;
  /** Moves on only as fast as it is consumed. It ends as `watchStatus` does, and when no leader answers. */
  watch(request: WatchRequest, caller: Caller): AsyncIterable<Refusable<WatchResponse>>;
  observeLease(request: ObserveLeaseRequest, caller: Caller): AsyncIterable<Refusable<ObserveLeaseResponse>>;

  /** What is known right now, without asking any node. */
  known(): Known;
  /** How it stands itself, likewise. */
  condition(): Condition;
  close(): void;
}

/** Looks up the cluster's tokens by their hashes. A refusal means that no quorum vouches for an answer. */
export interface ClusterTokens {
  /** From what is known right now, which may lack a token that is less than a second old. */
  peek(sha256: string): Refusable<Token | undefined>;
  /** Asks the leader, unless `peek` has the token. */
  find(sha256: string, deadline: number): Promise<Refusable<Token | undefined>>;
  /** Calls the listener when `peek` may no longer give a token that it gave. */
  onChange(listener: () => void): void;
}

export interface Attendance {
  /** Call it with the results of each of the stream's batches, even after the stream has ended. */
  saw(results: readonly Result[]): void;
  /** The client has closed the stream, so its presences lose their places unless they are renewed elsewhere. */
  leave(): void;
  /** The stream ends through no act of the client's, and the places stay. */
  stop(): void;
}

export interface Condition {
  /** Absent if it serves a static roster. */
  readonly nodesAnswering?: number;
  readonly findings: readonly Finding[];
  readonly shares: readonly Share[];
}

export interface Known {
  /** Empty until a node names one. */
  readonly clusterId: string;
  /** The highest generation seen, or 0. */
  readonly generation: bigint;
  readonly clusterVersion: number;
  readonly leaderAddress: string | undefined;
  readonly controlEndpoints: readonly string[];
}
