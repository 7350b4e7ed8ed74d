import { create } from "@bufbuild/protobuf";
import {
  type ListKeysRequest,
  type ListKeysResponse,
  ListKeysResponseSchema,
  type ListLeasesRequest,
  type ListLeasesResponse,
  ListLeasesResponseSchema,
  type Query,
  type Result,
} from "@quorate/api/v1/ownership";
import { limits } from "./limits.ts";
import type { QueryKind } from "./operations/operation.ts";
import { keyResult, leaseResult, refusedResult } from "./results.ts";
import type { SortedMap } from "./sorted-map.ts";
import type { State } from "./state.ts";
import { checkName } from "./validation.ts";

const subjects: Record<QueryKind, { noun: string; read(state: State, name: string): Result }> = {
  key: { noun: "key", read: (state, name) => keyResult(state.keys.get(name)) },
  lease: { noun: "lease name", read: (state, name) => leaseResult(state.grants.get(name)?.lease) },
};

export function answerQuery(state: State, { kind }: Query): Result {
  const { noun, read } = subjects[kind.case ?? "key"];
  const name = kind.value ?? "";
  const refusal = checkName(noun, name);
  return refusal ? refusedResult(refusal) : read(state, name);
}

export function listKeys(state: State, request: ListKeysRequest): ListKeysResponse {
  const { rows, nextPageToken } = page(state.keys, request);
  return create(ListKeysResponseSchema, { ownerships: rows, nextPageToken, revision: state.revision });
}

export function listLeases(state: State, request: ListLeasesRequest): ListLeasesResponse {
  const { rows, nextPageToken } = page(state.grants, request);
  const leases = rows.flatMap((grant) => grant.lease ?? []);
  return create(ListLeasesResponseSchema, { leases, nextPageToken, revision: state.revision });
}

/** A page token is the first name of the next page. */
function page<Row>(
  map: SortedMap<Row>,
  { prefix, pageSize, pageToken }: ListKeysRequest | ListLeasesRequest,
): { rows: Row[]; nextPageToken: string } {
  const size = Math.min(pageSize || limits.pageRows, limits.pageRows);
  const rows: Row[] = [];
  for (const [name, row] of map.from(pageToken > prefix ? pageToken : prefix)) {
    if (!name.startsWith(prefix)) break;
    if (rows.length === size) return { rows, nextPageToken: name };
    rows.push(row);
  }
  return { rows, nextPageToken: "" };
}
