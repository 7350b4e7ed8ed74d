import { clock, random } from "@quorate/runtime";
import { expect, test } from "vitest";
import { queueLimit, ReportQueue } from "./report-queue.ts";

const ports = { clock, random, log: { warn() {} } };
const denial = { actor: "reader", command: "add", result: "denied" };

test("every report is either delivered once or counted as dropped, although the sink fails at first", async () => {
  const attempts = [];
  const queue = new ReportQueue(
    {
      async report(request) {
        if (attempts.push(request) === 1) throw new Error("the answer was lost");
      },
    },
    ports,
  );
  queue.add(denial);
  await expect.poll(() => attempts, { timeout: 10_000 }).toHaveLength(1);
  for (let count = 0; count < queueLimit + 234; count++) queue.add(denial);
  await expect.poll(() => attempts, { timeout: 10_000 }).toHaveLength(3);
  expect(attempts[1]).toEqual(attempts[0]);
  expect(attempts[2].id).not.toBe(attempts[0].id);
  expect(attempts[2].records).toHaveLength(queueLimit + 1);
  expect(attempts[2].records.at(-1)).toMatchObject({ result: "dropped", detail: expect.stringMatching(/^234 /) });
});

test("closing gives up on a sink that never answers", async () => {
  let pending: AbortSignal | undefined;
  const report = (_, { signal }) => {
    pending = signal;
    return new Promise(() => {});
  };
  const queue = new ReportQueue({ report }, ports);
  queue.add(denial);
  await queue.close();
  expect(pending.aborted).toBe(true);
});
