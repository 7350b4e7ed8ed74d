import type { DescField, DescMessage } from "@bufbuild/protobuf";
import { BinaryReader, BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import {
  BatchSchema,
  ChangeSchema,
  ExpirySchema,
  MemberSchema,
  OriginSchema,
  PayloadSchema,
  RosterSchema,
} from "@quorate/api/storage/v1/log";
import { CommandSchema } from "@quorate/api/v1/ownership";
import { PolicySchema } from "@quorate/api/v1/roster";
import { commandOperations, versionOfField } from "./operations/index.ts";

// These work on the wire form, because a decoder has only one schema: the newest. It would act on a
// field that an older node skips, and so the two would part.

/** The cluster version that introduced each field of an entry, where that is not 1. */
const versions = new Map<DescField, number>([
  [PayloadSchema.field.comparison, 2],
  [ChangeSchema.field.succession, 2],
  [ChangeSchema.field.revocation, 2],
  [ChangeSchema.field.heirs, 2],
  [ChangeSchema.field.newToken, 2],
  [ChangeSchema.field.revokedToken, 2],
  [RosterSchema.field.application, 2],
  [MemberSchema.field.neverLead, 2],
  [MemberSchema.field.maintenance, 2],
  [MemberSchema.field.heldByHealing, 2],
  [ExpirySchema.field.presences, 2],
  [ExpirySchema.field.workers, 2],
  [BatchSchema.field.vacate, 2],
  [OriginSchema.field.prefix, 2],
  [PolicySchema.field.maxBytes, 2],
  [PolicySchema.field.rebalanceZones, 2],
  [PolicySchema.field.demoteExtraVoters, 2],
]);
for (const operation of Object.values(commandOperations)) {
  versions.set(CommandSchema.field[operation.command], operation.version);
  for (const field of operation.method.input.fields) versions.set(field, versionOfField(operation, field.localName));
}

interface Known {
  readonly field: DescField;
  readonly version: number;
}

const byNumber = new Map<DescMessage, (Known | undefined)[]>();

function fieldsOf(schema: DescMessage): (Known | undefined)[] {
  let fields = byNumber.get(schema);
  if (fields) return fields;
  fields = [];
  for (const field of schema.fields) fields[field.number] = { field, version: versions.get(field) ?? 1 };
  byNumber.set(schema, fields);
  return fields;
}

export interface Unknown {
  /** For messages. */
  readonly what: string;
  /** The cluster version that knows it. Absent if this software knows none. */
  readonly version?: number | undefined;
}

/**
 * The first field or enum value, down to `depth` messages, that a cluster at this version does not know.
 * Throws if the bytes are malformed.
 */
export function findUnknown(
  schema: DescMessage,
  bytes: Uint8Array,
  clusterVersion: number,
  depth = Number.POSITIVE_INFINITY,
): Unknown | undefined {
  const reader = new BinaryReader(bytes);
  const search = (message: DescMessage, end: number, level: number): Unknown | undefined => {
    const fields = fieldsOf(message);
    while (reader.pos < end) {
      const tag = reader.uint32();
      const [number, wireType] = [tag >>> 3, tag & 7];
      const known = fields[number];
      if (!known) return { what: `field ${number} of ${message.name}` };
      const { field, version } = known;
      if (version > clusterVersion) return { what: `${message.name}.${field.name}`, version };
      if (wireType === WireType.LengthDelimited) {
        const fieldEnd = reader.uint32() + reader.pos;
        const inside = field.message && level < depth ? search(field.message, fieldEnd, level + 1) : undefined;
        if (inside) return inside;
        reader.pos = fieldEnd;
      } else if (field.enum) {
        const value = reader.int32();
        if (!field.enum.value[value]) return { what: `value ${value} of ${field.enum.name}` };
      } else reader.skip(wireType, number);
    }
    if (reader.pos > end || end > reader.len) throw new RangeError(`a ${message.name} is cut short`);
    return undefined;
  };
  return search(schema, bytes.length, 1);
}

/** How deep messages and groups may lie for the decoder of version 1, which refuses a whole batch beyond it. */
const maxLevel = 100;

/** The same message as a cluster at this version reads it. Throws if the bytes are malformed. */
export function withoutUnknown(schema: DescMessage, bytes: Uint8Array, clusterVersion: number, level = 1): Uint8Array {
  if (!findUnknown(schema, bytes, clusterVersion)) return bytes;
  const [reader, writer] = [new BinaryReader(bytes), new BinaryWriter()];
  while (reader.pos < reader.len) {
    const [number, wireType] = reader.tag();
    const known = fieldsOf(schema)[number];
    if (!known || known.version > clusterVersion) reader.skip(wireType, number, maxLevel - level);
    else if (known.field.message) {
      writer
        .tag(number, wireType)
        .bytes(withoutUnknown(known.field.message, reader.bytes(), clusterVersion, level + 1));
    } else writer.tag(number, wireType).raw(reader.skip(wireType, number));
  }
  return writer.finish();
}
