import { expect, test } from "vitest";
import { sharedCluster } from "../harness/vitest.ts";
import { connect } from "../leases/support.ts";
import { bytes, refusalOf, text } from "./support.ts";

const shared = sharedCluster({ nodes: 1, audit: false });
const many = (count, make) => Promise.all(Array.from({ length: count }, (_, number) => make(number)));

test("callers that compare versions lose no update", async () => {
  const { ownership } = await connect(shared());
  await ownership.putRecord({ name: "count", value: bytes("0") });
  await many(20, async () => {
    for (let refusal = true; refusal; ) {
      const { value, version } = (await ownership.getRecord({ name: "count" })).record;
      const next = bytes(String(Number(text(value)) + 1));
      refusal = await refusalOf(ownership.putRecord({ name: "count", value: next, expectedVersion: version }));
      expect(refusal?.reason ?? "CONDITION_FAILED").toBe("CONDITION_FAILED");
    }
  });
  expect(text((await ownership.getRecord({ name: "count", stale: true })).record.value)).toBe("20");
});

test("a burst of full records from one reused buffer is stored and read back whole", async () => {
  const { ownership } = await connect(shared());
  const value = Buffer.alloc(16 << 10);
  await many(600, (number) => ownership.putRecord({ name: `full/${number}`, value: value.fill(number) }));
  const read = await many(600, (number) => ownership.getRecord({ name: `full/${number}` }));
  expect(read.filter(({ record }, number) => !value.fill(number).equals(record.value))).toEqual([]);
});

test("callers that take the same leases in opposite orders get all or none, and hear which failed", async () => {
  const { ownership } = await connect(shared());
  const names = Array.from({ length: 128 }, (_, number) => `all/${number}`);
  const take = (holder) => (name) => ({ kind: { case: "acquire", value: { name, holder, ttl: { seconds: 60n } } } });
  const refusals = await many(20, (number) =>
    refusalOf(ownership.transact({ operations: (number % 2 ? names.toReversed() : names).map(take(`h${number}`)) })),
  );
  expect(refusals.filter(Boolean)).toMatchObject(Array(19).fill({ reason: "LEASE_HELD", operation: 0 }));
  const { leases } = await ownership.listLeases({ prefix: "all/" });
  expect([leases.length, new Set(leases.map(({ holder }) => holder)).size]).toEqual([128, 1]);
});
