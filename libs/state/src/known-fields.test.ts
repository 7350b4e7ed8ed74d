import { BatchSchema, PayloadSchema } from "@quorate/api/storage/v1/log";
import { expect, test } from "vitest";
import { findUnknown, withoutUnknown } from "./known-fields.ts";
import { acquisition, field, groups, joined, varint } from "./testing/wire.ts";

const stranger = field(99, "hidden");

test("a message of known fields has nothing unknown, and is not copied", () => {
  const batch = acquisition();
  expect(findUnknown(BatchSchema, batch, 1)).toBeUndefined();
  expect(withoutUnknown(BatchSchema, batch, 1)).toBe(batch);
});

test.each([
  ["bytes", stranger],
  ["a number", varint(99, 7)],
  ["a group", groups(99, 3)],
])("an unknown field that holds %s is named and dropped, at any depth", (_, unknown) => {
  for (const [batch, message] of [
    [joined(unknown, acquisition()), "Batch"],
    [acquisition(unknown), "Duration"],
  ]) {
    expect(findUnknown(BatchSchema, batch, 2)).toEqual({ what: `field 99 of ${message}` });
    expect(withoutUnknown(BatchSchema, batch, 2)).toEqual(acquisition());
  }
});

test("an unknown command leaves an empty one in its place", () => {
  const batch = joined(field(3, stranger), acquisition());
  expect(withoutUnknown(BatchSchema, batch, 1)).toEqual(joined(field(3), acquisition()));
});

test("a search goes no deeper than it is told", () => {
  const found = [3, 4].map((depth) => findUnknown(BatchSchema, acquisition(stranger), 2, depth)?.what);
  expect(found).toEqual([undefined, "field 99 of Duration"]);
});

test("text that looks like a field is only text", () => {
  expect(findUnknown(PayloadSchema, field(2, stranger), 2)).toBeUndefined();
});

test("a field of a later cluster version is unknown until then", () => {
  const comparison = field(6);
  expect(findUnknown(PayloadSchema, comparison, 1)).toEqual({ what: "Payload.comparison", version: 2 });
  expect(withoutUnknown(PayloadSchema, comparison, 1)).toHaveLength(0);
  expect(findUnknown(PayloadSchema, comparison, 2)).toBeUndefined();
});

test("an enum value is unknown too", () => {
  const outcome = (value) => findUnknown(PayloadSchema, field(3, varint(5, value)), 2);
  expect([outcome(1), outcome(77)]).toEqual([undefined, { what: "value 77 of Outcome" }]);
});

test("a message that is cut short anywhere throws", () => {
  const batch = acquisition();
  for (let length = 1; length < batch.length; length++) {
    expect(() => findUnknown(BatchSchema, batch.subarray(0, length), 2), `${length} bytes`).toThrow();
  }
});
