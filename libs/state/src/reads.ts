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
import { keyResult, leaseResult, refusedResult } from "./results.ts";
import type { SortedMap } from "./sorted-map.ts";
import type { State } from "./state.ts";
import { checkName } from "./validation.ts";

export function answerQuery(state: State, { kind }: Query): Result {
  const name = kind.value ?? "";
  const refusal = checkName(kind.case === "lease" ? "lease name" : "key", name);
  if (refusal) return refusedResult(refusal);
  return kind.case === "lease" ? leaseResult(state.grants.get(name)?.lease) : keyResult(state.keys.get(name));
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
