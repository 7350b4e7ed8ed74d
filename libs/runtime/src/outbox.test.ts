import { expect, test } from "vitest";
import { Outbox } from "./outbox.ts";

test("what is pushed in one turn goes as one message", async () => {
  const outbox = new Outbox({ limit: 10 });
  const first = outbox.messages((batch) => batch).next();
  outbox.push(1);
  await Promise.resolve();
  await Promise.resolve();
  outbox.push(2);
  expect((await first).value).toEqual([1, 2]);
});

test("a full outbox says so, and has room again once it is read", async () => {
  const outbox = new Outbox({ limit: 2 });
  expect([1, 2, 3].map((item) => outbox.push(item))).toEqual([true, true, false]);
  expect((await outbox.messages((batch) => batch).next()).value).toEqual([1, 2]);
  expect(outbox.push(4)).toBe(true);
});

test("batches stay within their weight, and closing sends what is queued", async () => {
  const outbox = new Outbox({ limit: 100, batchLimit: 5, weigh: (item) => item });
  for (const item of [2, 3, 9, 1]) outbox.push(item);
  outbox.close();
  expect(outbox.push(1)).toBe(false);
  const batches = [];
  for await (const batch of outbox.messages((items) => items)) batches.push(batch);
  expect(batches).toEqual([[2, 3], [9], [1]]);
});
