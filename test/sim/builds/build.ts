import type * as protobuf from "@bufbuild/protobuf";
import type { createAuthority } from "@quorate/authority/logic";
import type * as envelopeCodec from "@quorate/node/envelope-codec";
import type { Envelope, startNode } from "@quorate/node/logic";
import type { State } from "@quorate/state";

/** One version of Quorate, as the simulator runs it. */
export interface Build extends Codec {
  readonly name: string;
  /** The highest cluster version that it supports, and so the highest format that it opens. */
  readonly version: number;
  readonly startNode: typeof startNode;
  readonly createAuthority: typeof createAuthority;
  toPages(state: State, rows: number): Iterable<Uint8Array>;
  /** How many retry results, waiters and presences it accounts for. */
  usageOf(state: State): number[];
}

/** A build's own schemas and its own protobuf library. */
export interface Codec {
  schemaOf(typeName: string): protobuf.DescMessage;
  encode(message: protobuf.Message): Uint8Array;
  decode<Shape extends protobuf.Message>(typeName: Shape["$typeName"], bytes: Uint8Array): Shape;
  encodeEnvelope(envelope: Envelope): Uint8Array;
  decodeEnvelope(bytes: Uint8Array): Envelope | undefined;
}

export interface CodecModules {
  readonly protobuf: Pick<typeof protobuf, "toBinary" | "fromBinary">;
  readonly envelopeCodec: typeof envelopeCodec;
  /** Generated modules. */
  readonly schemas: readonly object[];
}

export function createCodec({ protobuf, envelopeCodec, schemas }: CodecModules): Codec {
  const messages = schemas.flatMap(Object.values).filter(({ kind }) => kind === "message");
  const byName = new Map(messages.map((schema) => [schema.typeName, schema]));
  const schemaOf = (typeName) => byName.get(typeName);
  const encode = (message) => protobuf.toBinary(schemaOf(message.$typeName), message);
  const decode = (typeName, bytes) => protobuf.fromBinary(schemaOf(typeName), bytes);
  return {
    schemaOf,
    encode,
    decode,
    encodeEnvelope: (envelope) => encode(envelopeCodec.encodeEnvelope(envelope)),
    decodeEnvelope: (bytes) => envelopeCodec.decodeEnvelope(decode("quorate.internal.v1.Envelope", bytes)),
  };
}

/** What one build reads when another has written the message. */
export function carry<Shape extends protobuf.Message | undefined>(message: Shape, from: Codec, to: Codec): Shape {
  return message && to.decode(message.$typeName, from.encode(message));
}
