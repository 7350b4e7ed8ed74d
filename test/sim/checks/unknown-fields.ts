import type { DescMessage } from "@bufbuild/protobuf";
import type { Payload } from "@quorate/api/storage/v1/log";
import type { Codec } from "../builds/build.ts";

/**
 * Something in the bytes that a build's schemas lack, found by decoding with them. The product keeps a table of
 * versions for this, which is among the things checked.
 */
export function unknownTo(codec: Codec, typeName: string, bytes: Uint8Array, ignoredIn?: string): string | undefined {
  const search = (schema: DescMessage, message): string | undefined => {
    if (schema.typeName === ignoredIn) return undefined;
    if (message.$unknown?.length) return `field ${message.$unknown[0].no} of ${schema.name}`;
    for (const field of schema.fields) {
      if (!field.message && !field.enum) continue;
      const chosen = field.oneof && message[field.oneof.localName];
      const held = chosen ? (chosen.case === field.localName ? chosen.value : undefined) : message[field.localName];
      for (const value of [held ?? []].flat()) {
        if (field.enum && !field.enum.value[value]) return `value ${value} of ${field.enum.name}`;
        const inside = field.message && search(field.message, value);
        if (inside) return inside;
      }
    }
    return undefined;
  };
  return search(codec.schemaOf(typeName), codec.decode(typeName, bytes));
}

/** It does not look inside a batch. */
export function unknownInEntry(codec: Codec, data: Uint8Array): string | undefined {
  return unknownTo(codec, "quorate.storage.v1.Payload", data);
}

export function unknownInBatch(codec: Codec, { kind }: Payload): string | undefined {
  return kind.case === "batch" ? unknownTo(codec, "quorate.storage.v1.Batch", kind.value) : undefined;
}

/** The released build keeps whatever a caller hid in a duration, and never looks at it. */
export function unknownInChunk(codec: Codec, chunk: Uint8Array): string | undefined {
  return unknownTo(codec, "quorate.storage.v1.Page", chunk, "google.protobuf.Duration");
}
