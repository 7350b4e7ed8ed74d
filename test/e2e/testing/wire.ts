import { create } from "@bufbuild/protobuf";
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { DurationSchema } from "@bufbuild/protobuf/wkt";

/** A message that also has field 99, which no version knows. */
export function withUnknown(schema, fields = {}, bytes = 8) {
  const data = new BinaryWriter().bytes(new Uint8Array(bytes).fill(0x78)).finish();
  return { ...create(schema, fields), $unknown: [{ no: 99, wireType: WireType.LengthDelimited, data }] };
}

export function paddedDuration(seconds: number, bytes?: number) {
  return withUnknown(DurationSchema, { seconds: BigInt(seconds) }, bytes);
}

/** A duration that also holds unknown groups, each inside the one before. */
export function nestedDuration(seconds: number, depth: number) {
  const writer = new BinaryWriter();
  for (let level = 1; level < depth; level++) writer.tag(99, WireType.StartGroup);
  for (let level = 0; level < depth; level++) writer.tag(99, WireType.EndGroup);
  const $unknown = [{ no: 99, wireType: WireType.StartGroup, data: writer.finish() }];
  return { ...create(DurationSchema, { seconds: BigInt(seconds) }), $unknown };
}

/** Sends one request over an Execute stream of a generated client, and gives its response. */
export async function executeOnce(ownership, request) {
  async function* requests() {
    yield request;
  }
  const responses = [];
  for await (const response of ownership.execute(requests())) responses.push(response);
  return responses[0];
}
