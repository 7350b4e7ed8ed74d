import { expect, test } from "vitest";
import { SendQueue } from "./send-queue.ts";

test("what is pushed in one turn goes as one message", async () => {
  const queue = new SendQueue({ limit: 10 });
  const first = queue.messages((batch) => batch).next();
  queue.push(1);
  await Promise.resolve();
  await Promise.resolve();
  queue.push(2);
  expect((await first).value).toEqual([1, 2]);
});

test("a full queue says so, and has room again once it is read", async () => {
  const queue = new SendQueue({ limit: 2 });
  expect([1, 2, 3].map((item) => queue.push(item))).toEqual([true, true, false]);
  expect((await queue.messages((batch) => batch).next()).value).toEqual([1, 2]);
  expect(queue.push(4)).toBe(true);
});

test("batches stay within their weight, and closing sends what is queued", async () => {
  const queue = new SendQueue({ limit: 100, batchLimit: 5, weigh: (item) => item });
  for (const item of [2, 3, 9, 1]) queue.push(item);
  queue.close();
  expect(queue.push(1)).toBe(false);
  const batches = [];
  for await (const batch of queue.messages((items) => items)) batches.push(batch);
  expect(batches).toEqual([[2, 3], [9], [1]]);
});
