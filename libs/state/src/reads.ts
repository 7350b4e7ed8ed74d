import { create } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import type { Grant } from "@quorate/api/storage/v1/snapshot";
import {
  type Lease,
  type ListKeysRequest,
  type ListKeysResponse,
  ListKeysResponseSchema,
  type ListLeasesRequest,
  type ListLeasesResponse,
  ListLeasesResponseSchema,
  type Query,
  type Result,
} from "@quorate/api/v1/ownership";
import {
  type OwnershipServiceListRecordsRequest as ListRecordsRequest,
  type OwnershipServiceListRecordsResponse as ListRecordsResponse,
  OwnershipServiceListRecordsResponseSchema as ListRecordsResponseSchema,
} from "@quorate/api/v1/records";
import { endOfGrant, grantAt, grantsOf } from "./grants.ts";
import { limits } from "./limits.ts";
import { lineFor } from "./lines.ts";
import type { QueryKind } from "./operations/operation.ts";
import { pageOf } from "./paging.ts";
import { refuse } from "./refusal.ts";
import { extraBytes, keyResult, noResult, refusedResult } from "./results.ts";
import type { State } from "./state.ts";
import { checkName } from "./validation.ts";
import { withoutValue } from "./values.ts";

type Read = (state: State, name: string, query: Query, clockMs: number) => Result;

const subjects: Record<QueryKind, { noun: string; read: Read }> = {
  key: { noun: "key", read: (state, name) => keyResult(state.keys.get(name)) },
  lease: { noun: "lease name", read: readLease },
  record: { noun: "record name", read: (state, name) => ({ ...noResult, record: state.dataRecords.get(name) }) },
};

const answerFull = refusedResult(refuse("OVERLOADED", "the batch's answer is full of values: send this query again"));

/** `clockMs` is the cluster's clock, which a leader knows to be ahead of the last entry's. */
export function answerQueries(state: State, queries: readonly Query[], clockMs: number = state.clockMs): Result[] {
  let bytes = 0;
  return queries.map((query) => {
    if (bytes >= limits.answerValueBytes) return answerFull;
    const { noun, read } = subjects[query.kind.case ?? "key"];
    const name = query.kind.value ?? "";
    const refusal = checkName(noun, name);
    const result = refusal ? refusedResult(refusal) : read(state, name, query, clockMs);
    bytes += extraBytes(result);
    return result;
  });
}

function readLease(state: State, name: string, { epoch, detailed }: Query, clockMs: number): Result {
  const grants = grantsOf(state, name);
  const grant = grantAt(state, name, epoch) ?? grants[0];
  if (!grant || !detailed) return { ...noResult, lease: grant?.lease };
  const timed = (each: Grant): Lease => {
    const endsMs = Number(endOfGrant(state, each));
    return {
      ...(each.lease as Lease),
      remaining: endsMs ? durationFromMs(Math.max(0, Math.floor(endsMs - 1 - clockMs))) : undefined,
    };
  };
  const lease = { ...timed(grant), waiters: lineFor(state, name).map((waiter) => waiter.lease?.holder ?? "") };
  const permits = lease.limit ? grants.map(timed).map(withoutValue) : [];
  return { ...noResult, detailed: { $typeName: "quorate.v1.GetLeaseResponse", lease, permits } };
}

/** Without their values. */
export function holdersOf(state: State, name: string): Lease[] {
  return grantsOf(state, name).map(({ lease }) => withoutValue(lease as Lease));
}

export function listKeys(state: State, request: ListKeysRequest): ListKeysResponse {
  const { rows, nextPageToken } = pageOf(state.keys, request);
  return create(ListKeysResponseSchema, { ownerships: rows, nextPageToken, revision: state.revision });
}

export function listLeases(state: State, request: ListLeasesRequest): ListLeasesResponse {
  const { rows, nextPageToken } = pageOf(state.grants, request, ([oldest]) => oldest?.lease?.value.length ?? 0);
  const leases = rows.flatMap(([oldest]) => oldest?.lease ?? []);
  return create(ListLeasesResponseSchema, { leases, nextPageToken, revision: state.revision });
}

export function listRecords(state: State, request: ListRecordsRequest): ListRecordsResponse {
  const { rows, nextPageToken } = pageOf(state.dataRecords, request, ({ value }) => value.length);
  return create(ListRecordsResponseSchema, { records: rows, nextPageToken, revision: state.revision });
}
