import { inspect } from "node:util";
import { create, type DescField, type DescMessage, type DescOneof, ScalarType, toBinary } from "@bufbuild/protobuf";

const examples: Record<string, string> = {
  "google.protobuf.Duration": ", such as { seconds: 5n }",
  "google.protobuf.Timestamp": ", such as { seconds: 1700000000n }",
};

const scalars: Partial<Record<ScalarType, string>> = {
  [ScalarType.STRING]: "a string",
  [ScalarType.BOOL]: "true or false",
  [ScalarType.BYTES]: "a Uint8Array",
  [ScalarType.UINT64]: "a bigint from 0 to 2^64 - 1",
  [ScalarType.INT64]: "a bigint that fits in 64 bits",
  [ScalarType.UINT32]: "a whole number from 0 to 2^32 - 1",
  [ScalarType.INT32]: "a whole number that fits in 32 bits",
};

/** Says which field keeps a request from being encoded, and what it should hold. The encoder's own errors may not. */
export function wrongFieldIn(schema: DescMessage, init: unknown, path = ""): string | undefined {
  if (!isObject(init)) return `the request must be an object, not ${show(init)}`;
  for (const field of schema.fields) {
    const value = init[field.localName];
    if (encodes(schema, { [field.localName]: value })) continue;
    const name = path + field.localName;
    const inner = field.fieldKind === "message" && isObject(value) && wrongFieldIn(field.message, value, `${name}.`);
    return inner || `${name} must be ${expected(field)}, not ${show(value)}`;
  }
  return undefined;
}

/**
 * Says what the encoder would leave out in silence from a request that can carry conditions, where that could be the fence.
 * Other requests may have more fields than their message, as `releaseLease(lease)` does.
 */
export function droppedFieldIn(schema: DescMessage, init: unknown): string | undefined {
  return schema.field.conditions && strayIn(schema, init, "");
}

function strayIn(schema: DescMessage, init: unknown, path: string): string | undefined {
  if (!isObject(init)) return undefined;
  for (const [key, value] of Object.entries(init)) {
    if (value === undefined || value === null || key.startsWith("$")) continue;
    const member = schema.members.find(({ localName }) => localName === key);
    const stray = member
      ? strayInMember(member, value, path + key)
      : `${path}${key} is not a field: a ${schema.name} has ${schema.members.map(({ localName }) => localName).join(", ")}`;
    if (stray) return stray;
  }
  return undefined;
}

function strayInMember(member: DescField | DescOneof, value: unknown, name: string): string | undefined {
  if (member.kind === "oneof") {
    const chosen = value as { case?: string; value?: unknown };
    const field = member.fields.find(({ localName }) => localName === chosen.case);
    return field && strayInMember(field, chosen.value, `${name}.value`);
  }
  const { message } = member;
  if (member.fieldKind !== "list") return message && strayIn(message, value, `${name}.`);
  if (!Array.isArray(value)) return `${name} must be ${expected(member)}, not ${show(value)}`;
  return message && value.map((item, at) => strayIn(message, item, `${name}[${at}].`)).find(Boolean);
}

function encodes(schema: DescMessage, init: Record<string, unknown>): boolean {
  try {
    toBinary(schema, create(schema, init));
    return true;
  } catch {
    return false;
  }
}

function expected({ fieldKind, message, enum: values, scalar }: DescField): string {
  const one = message
    ? `a ${message.name}${examples[message.typeName] ?? ""}`
    : values
      ? `a value of ${values.name}`
      : ((scalar && scalars[scalar]) ?? "a number");
  return fieldKind === "list" ? `an array, each item ${one}` : one;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

function show(value: unknown): string {
  const text = inspect(value, { depth: 0, maxStringLength: 40, maxArrayLength: 3, breakLength: Infinity });
  return isObject(value) || value === null || value === undefined ? text : `the ${typeof value} ${text}`;
}
