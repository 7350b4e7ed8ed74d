import { create } from "@bufbuild/protobuf";
import { OriginSchema } from "@quorate/api/storage/v1/log";
import { CommandSchema } from "@quorate/api/v1/ownership";
import { refuse } from "@quorate/state";
import { expect, test } from "vitest";
import { SharedBatches } from "./shared-batches.ts";

const clock = { now: () => 0, soon: setImmediate };
const advance = (key) => create(CommandSchema, { kind: { case: "advance", value: { key } } });

/** Adds the calls in one turn. Each result is its command, unless the batch is refused. */
async function gather(calls, refusal?) {
  const batches = [];
  const shared = new SharedBatches(clock, async (commands, origin, caller) => {
    batches.push({ size: commands.length, origin, caller });
    return refusal ? { refusal } : { value: commands };
  });
  const answers = await Promise.all(
    calls.map(({ command = advance("k"), actor = "a", prefix = "", deadline = 30_000, signal }) =>
      shared.add(command, create(OriginSchema, { actor, prefix }), { actor, deadline, traceparent: "", signal }),
    ),
  );
  return { batches, answers, sizes: batches.map(({ size }) => size) };
}

test("commands of one turn share a batch, and each gets its own result", async () => {
  const commands = ["a", "b", "c"].map(advance);
  const { sizes, answers } = await gather(commands.map((command) => ({ command })));
  expect(sizes).toEqual([3]);
  expect(answers).toEqual(commands.map((command) => ({ value: [command] })));
});

test("a refusal of the batch reaches every caller", async () => {
  const refusal = refuse("OVERLOADED", "full");
  expect((await gather([{}, {}], refusal)).answers).toEqual([{ refusal }, { refusal }]);
});

test.each([
  ["another actor", { actor: "b" }],
  ["another prefix", { prefix: "p/" }],
  ["a caller in a hurry", { deadline: 100 }],
  ["a release", { command: create(CommandSchema, { kind: { case: "release", value: {} } }) }],
])("%s gets a batch of its own", async (_, other) => {
  expect((await gather([{}, other, {}])).sizes).toEqual([2, 1]);
});

test("a shared batch ends at the first deadline, or when its last caller leaves", async () => {
  const [first, last] = [new AbortController(), new AbortController()];
  const { batches } = await gather([{ signal: first.signal }, { signal: last.signal, deadline: 29_990 }]);
  const [{ caller }] = batches;
  expect(caller).toMatchObject({ actor: "a", traceparent: "", deadline: 29_990 });
  first.abort();
  expect(caller.signal.aborted).toBe(false);
  last.abort();
  expect(caller.signal.aborted).toBe(true);
});

test("a batch is bounded in commands and in bytes", async () => {
  expect((await gather(Array(600).fill({}))).sizes).toEqual([256, 256, 88]);
  expect((await gather(Array(5).fill({ command: advance("k".repeat(40_000)) }))).sizes).toEqual([2, 2, 1]);
});
