import type { DescMethod } from "@bufbuild/protobuf";
import type { Refusal } from "@quorate/api/v1/errors";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { refuse } from "@quorate/state";

export interface SizeLimit {
  readonly bytes: number;
  readonly refusal: Refusal;
}

/** gRPC puts this many bytes before a message. */
export const envelopeBytes = 5;

export const ownershipLimit = limit(1024 * 1024, "1 MiB");
const administrationLimit = limit(64 * 1024, "64 KiB");

function limit(bytes: number, words: string): SizeLimit {
  return { bytes, refusal: refuse("LIMIT_EXCEEDED", `the request is larger than the limit of ${words}`) };
}

export function sizeLimitOf(method: DescMethod): SizeLimit {
  return method.parent === OwnershipService ? ownershipLimit : administrationLimit;
}

/** Passes a body on until it has gone past `bytes`. */
export async function* upTo(
  bytes: number,
  body: AsyncIterable<Uint8Array>,
  tooLarge: () => Error,
): AsyncGenerator<Uint8Array> {
  let total = 0;
  for await (const chunk of body) {
    total += chunk.length;
    if (total > bytes) throw tooLarge();
    yield chunk;
  }
}
