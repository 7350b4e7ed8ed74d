import { inspect, types } from "node:util";
import { create, type DescField, type DescMessage, type DescOneof, ScalarType, toBinary } from "@bufbuild/protobuf";
import { ConditionSchema } from "@quorate/api/v1/records";
import { fits } from "./encoded-size.ts";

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

type Fields = Record<string, unknown>;

/** Where in a request a value is, and whether a field that the message does not have is refused there. */
interface Place {
  readonly path: string;
  readonly strict: boolean;
}

/**
 * Says which field of a request is wrong, and what it should hold. The encoder's own errors may not, and some mistakes it
 * leaves out or garbles in silence. In a call that can carry conditions, a stray field may be the fence, so it is wrong too.
 */
export function wrongFieldIn(schema: DescMessage, init: unknown, options?: object): string | undefined {
  const strict = "conditions" in schema.field;
  // The encoder takes anything else for an empty request, and released programs may count on that.
  if (!isMessage(init, strict)) return strict ? `the request must be a plain object, not ${show(init)}` : undefined;
  const misplaced =
    strict && Object.entries(options ?? {}).find(([key, value]) => value != null && key in schema.field);
  if (misplaced) return `${misplaced[0]} belongs in the request, and not in the call's options`;
  return inMessage(schema, init, { path: "", strict });
}

function inMessage(schema: DescMessage, init: Fields, { path, strict }: Place): string | undefined {
  const known = strict && schema.members.map(({ localName }) => localName);
  const stray = known && strayIn(init, known, path);
  if (stray) return stray;
  // It would be sent as 0, which holds exactly when the lease has been lost.
  if (schema === ConditionSchema && "epoch" in init && !init.epoch && init.epoch !== 0n && init.epoch !== 0) {
    return `${path}epoch must be a bigint, which is 0n for none, not ${show(init.epoch)}`;
  }
  for (const member of schema.members) {
    const value = init[member.localName];
    const wrong = value != null && inMember(member, value, { path: path + member.localName, strict });
    if (wrong) return wrong;
  }
  return undefined;
}

function inMember(member: DescField | DescOneof, value: unknown, { path, strict }: Place): string | undefined {
  if (member.kind === "oneof") {
    if (!isObject(value)) return undefined;
    const field = member.fields.find(({ localName }) => localName === value.case);
    const stray = strict ? strayIn(value, ["case", "value"], `${path}.`) : undefined;
    return stray ?? (field && inValue(field, value.value, { path: `${path}.value`, strict }));
  }
  if (member.fieldKind !== "list") return inValue(member, value, { path, strict });
  if (!Array.isArray(value)) return `${path} must be an array, each item ${expected(member)}, not ${show(value)}`;
  return value.map((item, at) => inValue(member, item, { path: `${path}[${at}]`, strict })).find(Boolean);
}

function inValue(field: DescField, value: unknown, { path, strict }: Place): string | undefined {
  if (field.message && isMessage(value, strict)) return inMessage(field.message, value, { path: `${path}.`, strict });
  return !field.message && suits(field, value) ? undefined : `${path} must be ${expected(field)}, not ${show(value)}`;
}

function strayIn(init: Fields, known: string[], path: string): string | undefined {
  const stray = Object.keys(init).find((key) => init[key] != null && !key.startsWith("$") && !known.includes(key));
  return stray && `${path}${stray} is not a field: there are ${known.join(", ")}`;
}

/** The encoder takes any typed array for bytes, and then writes over the fields that follow. */
function suits(field: DescField, value: unknown): boolean {
  const { scalar, fieldKind, localName, oneof, parent } = field;
  if (scalar === ScalarType.BYTES) return types.isUint8Array(value);
  if (fits(scalar ?? ScalarType.INT32, value)) return true;
  if (oneof) return encodes(parent, { [oneof.localName]: { case: localName, value } });
  return encodes(parent, { [localName]: fieldKind === "list" ? [value] : value });
}

function encodes(schema: DescMessage, init: Fields): boolean {
  try {
    toBinary(schema, create(schema, init));
    return true;
  } catch {
    return false;
  }
}

function expected({ message, enum: values, scalar }: DescField): string {
  return message
    ? `a ${message.name}${examples[message.typeName] ?? ""}`
    : values
      ? `a value of ${values.name}`
      : ((scalar && scalars[scalar]) ?? "a number");
}

function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null;
}

/** A Promise or a Map has no fields of its own, so it would be sent as an empty message. */
function isMessage(value: unknown, strict: boolean): value is Fields {
  if (strict) return Object.prototype.toString.call(value) === "[object Object]";
  return isObject(value) && !Array.isArray(value);
}

function show(value: unknown): string {
  const text = inspect(value, { depth: 0, maxStringLength: 40, maxArrayLength: 3, breakLength: Infinity });
  return isObject(value) || value === null || value === undefined ? text : `the ${typeof value} ${text}`;
}
