import { type DescMessage, fromBinary, type MessageShape, ScalarType, toBinary } from "@bufbuild/protobuf";
import { QuorateError } from "./errors.ts";

/** Text is stored as UTF-8. Bytes are copied, since the caller may reuse its buffer before the last attempt is sent. */
export function bytesOf(what: string, value: string | Uint8Array): Uint8Array {
  if (typeof value === "string") return new TextEncoder().encode(value);
  if (value instanceof Uint8Array) return new Uint8Array(value);
  throw new QuorateError("INVALID_REQUEST", `${what} must be a string or a Uint8Array`);
}

/** A request that shares no buffer or list with its caller. It must be one that can be encoded. */
export function detached<I extends DescMessage>(schema: I, request: MessageShape<I>): MessageShape<I> {
  for (const { fieldKind, scalar, localName } of schema.fields) {
    if (fieldKind !== "list" && scalar !== ScalarType.BYTES) continue;
    const value = (request as Record<string, unknown>)[localName] as ArrayLike<unknown> | undefined;
    if (value?.length) return fromBinary(schema, toBinary(schema, request));
  }
  return request;
}
