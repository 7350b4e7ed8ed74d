import { type DescField, type DescMessage, ScalarType } from "@bufbuild/protobuf";

/** A tag and a length or a number take no more than this. */
const overheadBytes = 12;
const unencodable = Number.POSITIVE_INFINITY;

/**
 * At least the bytes that a message takes when encoded, or Infinity if encoding might throw. A caller can pass
 * anything, and one bad value must not break a shared stream. Encoding it to find out would cost more than the call.
 */
export function encodedSize(schema: DescMessage, message: unknown): number {
  const values = message as Record<string, unknown> | null;
  if (values?.$typeName !== schema.typeName || values.$unknown) return unencodable;
  let bytes = 0;
  for (const field of schema.fields) {
    const chosen = field.oneof && (values[field.oneof.localName] as { case?: string; value?: unknown } | undefined);
    const value = field.oneof ? (chosen?.case === field.localName ? chosen.value : undefined) : values[field.localName];
    if (value === undefined) continue;
    if (field.fieldKind !== "list") bytes += sizeOf(field, value);
    else if (Array.isArray(value)) for (const each of value) bytes += sizeOf(field, each);
    else return unencodable;
  }
  return bytes;
}

function sizeOf({ message, scalar }: DescField, value: unknown): number {
  if (message) return overheadBytes + encodedSize(message, value);
  if (scalar === ScalarType.STRING) return typeof value === "string" ? overheadBytes + 3 * value.length : unencodable;
  if (scalar === ScalarType.BYTES) return value instanceof Uint8Array ? overheadBytes + value.length : unencodable;
  return fits(scalar ?? ScalarType.INT32, value) ? overheadBytes : unencodable;
}

/** Whether the value has exactly this type. The encoder converts some that do not. */
export function fits(type: ScalarType, value: unknown): boolean {
  switch (type) {
    case ScalarType.STRING:
      return typeof value === "string";
    case ScalarType.BOOL:
      return typeof value === "boolean";
    case ScalarType.UINT64:
      return typeof value === "bigint" && BigInt.asUintN(64, value) === value;
    case ScalarType.INT64:
      return typeof value === "bigint" && BigInt.asIntN(64, value) === value;
    case ScalarType.UINT32:
      return typeof value === "number" && value >>> 0 === value;
    case ScalarType.INT32:
      return typeof value === "number" && (value | 0) === value;
    default:
      return false;
  }
}
