import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";

/** Encoded messages merge when they are joined. */
export function joined(...parts: Uint8Array[]): Uint8Array {
  return new Uint8Array(Buffer.concat(parts));
}

/** A field that holds text, bytes or a message, as it is on the wire. */
export function field(number: number, ...content: (Uint8Array | string)[]): Uint8Array {
  const bytes = joined(...content.map((part) => Buffer.from(part)));
  return new BinaryWriter().tag(number, WireType.LengthDelimited).bytes(bytes).finish();
}

export function varint(number: number, value: number): Uint8Array {
  return new BinaryWriter().tag(number, WireType.Varint).uint32(value).finish();
}

/** Empty groups, each inside the one before. */
export function groups(number: number, depth: number): Uint8Array {
  const writer = new BinaryWriter();
  for (const type of [WireType.StartGroup, WireType.EndGroup]) {
    for (let level = 0; level < depth; level++) writer.tag(number, type);
  }
  return writer.finish();
}

/** A batch that acquires the lease `job` for 5 s, with `hidden` inside its ttl. */
export function acquisition(...hidden: Uint8Array[]): Uint8Array {
  return field(3, field(5, field(1, "job"), field(2, "worker"), field(3, varint(1, 5), ...hidden)));
}
