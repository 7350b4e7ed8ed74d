import { create, ScalarType, toBinary } from "@bufbuild/protobuf";
import { AcquireLeaseRequestSchema, ExecuteRequestSchema } from "@quorate/api/v1/ownership";
import { operations } from "@quorate/state/operations";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encodedSize } from "./encoded-size.ts";

const scalars = {
  [ScalarType.STRING]: fc.oneof(
    fc.string({ unit: "binary" }),
    // The most bytes for a unit of UTF-16: a wide character, and half of a pair.
    fc.string({ unit: fc.constantFrom("€", "\ud800"), maxLength: 300, size: "max" }),
  ),
  [ScalarType.BYTES]: fc.uint8Array({ maxLength: 300, size: "max" }),
  [ScalarType.BOOL]: fc.boolean(),
  [ScalarType.UINT64]: fc.bigInt(0n, 2n ** 64n - 1n),
  [ScalarType.INT64]: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  [ScalarType.UINT32]: fc.nat(2 ** 32 - 1),
  [ScalarType.INT32]: fc.integer(),
};
const junk = fc.constantFrom(null, "x", -1, 1.5, 2 ** 32, Number.NaN, -1n, 2n ** 63n, 2n ** 64n, true, {}, [null]);

/** Messages of this type, whose values have passed through `spoil`. */
function messages(schema, spoil) {
  const valuesOf = ({ message, scalar = ScalarType.INT32, fieldKind }) => {
    const one = spoil(message ? messages(message, spoil) : scalars[scalar]);
    return fieldKind === "list" ? spoil(fc.array(one, { maxLength: 3 })) : one;
  };
  const choice = (field) => fc.record({ case: fc.constant(field.localName), value: valuesOf(field) });
  const members = schema.members.map((member) => [
    member.localName,
    member.kind === "oneof" ? fc.oneof(...member.fields.map(choice)) : valuesOf(member),
  ]);
  return fc.record(Object.fromEntries(members), { requiredKeys: [] }).map((set) => Object.assign(create(schema), set));
}

const schemas = [...Object.values(operations).map(({ method }) => method.input), ExecuteRequestSchema];

const requests = (spoil) =>
  fc.oneof(...schemas.map((schema) => fc.tuple(fc.constant(schema), messages(schema, spoil))));

test("a valid request has a finite size that is never below its encoding's", () => {
  const valid = requests((values) => values);
  const property = fc.property(valid, ([schema, message]) => {
    expect(encodedSize(schema, message)).toBeGreaterThanOrEqual(toBinary(schema, message).length);
    expect(encodedSize(schema, message)).toBeLessThan(Number.POSITIVE_INFINITY);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a request that the encoder rejects has no finite size", () => {
  const spoiled = requests((values) => fc.oneof({ arbitrary: values, weight: 3 }, junk));
  let rejected = 0;
  const property = fc.property(spoiled, ([schema, message]) => {
    let least = Number.POSITIVE_INFINITY;
    try {
      least = toBinary(schema, message).length;
    } catch {
      rejected++;
    }
    expect(encodedSize(schema, message)).toBeGreaterThanOrEqual(least);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
  expect(rejected).toBeGreaterThan(100);
});

test("a message with unknown fields has no finite size, since they could be of any length", () => {
  const request = create(AcquireLeaseRequestSchema, { ttl: { seconds: 5n } });
  request.ttl.$unknown = [{ no: 99, wireType: 0, data: new Uint8Array([1]) }];
  expect(encodedSize(AcquireLeaseRequestSchema, request)).toBe(Number.POSITIVE_INFINITY);
});
