import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { admitBatch, isRefusal } from "./index.ts";
import { dump, Machine, reasonOf } from "./testing/machine.ts";
import { acquisition, field, groups, joined } from "./testing/wire.ts";

const stranger = field(99, "hidden");
const run = (machine, value) => machine.append({ case: "batch", value });

describe.each([1, 2])("a leader at version %i", (version) => {
  test("appends a batch of known fields as it came", () => {
    const batch = acquisition();
    expect(admitBatch(batch, version)).toBe(batch);
  });

  test("drops what a caller hid, and keeps the place of an unknown command", () => {
    const batch = joined(stranger, field(3, stranger), acquisition(field(99, new Uint8Array(1_000_000))));
    expect(admitBatch(batch, version)).toEqual(joined(field(3), acquisition()));
  });

  test("refuses a batch that is cut short", () => {
    expect(reasonOf(admitBatch(acquisition().subarray(0, -1), version))).toBe("INVALID_REQUEST");
  });
});

test("no damage to a batch gets past the leader and stops a node", () => {
  const original = joined(field(2, field(1, "session")), acquisition(stranger), field(3, stranger));
  const edits = fc.array(fc.tuple(fc.nat(original.length - 1), fc.nat(255)), { minLength: 1, maxLength: 3 });
  const machine = new Machine().upgrade();
  let admitted = 0;
  const property = fc.property(edits, (each) => {
    const damaged = original.slice();
    for (const [at, byte] of each) damaged[at] = byte;
    const batch = admitBatch(damaged, 2);
    if (isRefusal(batch)) return;
    admitted++;
    expect(() => run(machine, batch)).not.toThrow();
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
  expect(admitted).toBeGreaterThan(300);
});

describe("a batch in a log of version 1", () => {
  test("applies as if its unknown fields were not there", () => {
    const [plain, padded] = [new Machine(), new Machine()];
    run(plain, acquisition());
    expect(run(padded, joined(stranger, acquisition(stranger)))).toMatchObject([{ lease: { name: "job" } }]);
    expect(dump(padded.state)).toEqual(dump(plain.state));
  });

  test("has its unknown command refused alone", () => {
    const results = run(new Machine(), joined(field(3, stranger), acquisition()));
    expect(results.map(reasonOf)).toEqual(["INVALID_REQUEST", undefined]);
  });

  test("is refused whole if its unknown groups lie deeper than Quorate 0.1 decodes", () => {
    expect(run(new Machine(), acquisition(groups(99, 96)))).toMatchObject([{ lease: { name: "job" } }]);
    expect(run(new Machine(), acquisition(groups(99, 97)))).toMatchObject({ message: "the batch cannot be decoded" });
  });
});
