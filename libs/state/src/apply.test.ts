import { expect, test } from "vitest";
import { apply, newestClusterVersion } from "./index.ts";
import { dump, Machine } from "./testing/machine.ts";
import { acquisition, field, joined, varint } from "./testing/wire.ts";

const stranger = field(99, "hidden");
/** The payload also moves the clock, which shows if any of it applied. */
const entryOf = (payload) => ({ index: 9, term: 2, data: joined(varint(1, 5000), payload) });

test.each([
  [1, "field 99 of Payload", stranger],
  [1, "Payload.comparison", field(6)],
  [2, "field 99 of Payload", stranger],
  [2, "field 99 of Comparison", field(6, stranger)],
  [2, "field 99 of Expiry", field(5, stranger)],
  [2, "field 99 of Command", field(4, field(3, stranger))],
  [2, "field 99 of Duration", field(4, acquisition(stranger))],
  [2, "value 77 of Outcome", field(3, varint(5, 77))],
])("at version %i an entry that holds %s throws, and changes nothing", (version, what, payload) => {
  const { state } = version === 1 ? new Machine() : new Machine().upgrade();
  const before = dump(state);
  expect(() => apply(state, entryOf(payload))).toThrow(`entry 9 holds ${what}, which this version does not know`);
  expect(dump(state)).toEqual(before);
});

test("at version 1 an unknown field inside a known kind is ignored", () => {
  const { state } = new Machine();
  apply(state, entryOf(field(5, stranger)));
  expect(state.clockMs).toBe(5000);
});

test("an entry that raises the cluster version past this software's throws", () => {
  const next = newestClusterVersion + 1;
  expect(() => new Machine().upgrade(next)).toThrow(`holds cluster version ${next}`);
});
