import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { type Payload, PayloadSchema } from "@quorate/api/storage/v1/log";
import type { Entry } from "@quorate/raft";
import { clusterVersionOf } from "./versions.ts";

export function encodePayload(payload: Payload): Uint8Array {
  return toBinary(PayloadSchema, payload, { writeUnknownFields: false });
}

export function payloadOf(entry: Entry): Payload {
  return fromBinary(PayloadSchema, entry.data, { readUnknownFields: false });
}

/** The cluster version in the roster that an entry sets, or 1 if it sets none. */
export function clusterVersionIn(entry: Entry | undefined): number {
  const kind = entry?.configuration && payloadOf(entry).kind;
  return kind?.case === "change" && kind.value.roster ? clusterVersionOf(kind.value.roster) : 1;
}
