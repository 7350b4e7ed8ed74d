import { PassThrough, Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, it } from "vitest";
import { saveLines } from "./checkpoint-lines.ts";
import { nextSequence } from "./save-order.ts";

async function savedFrom(...chunks: string[]): Promise<string[]> {
  const saved: string[] = [];
  await saveLines(Readable.from(chunks.map((chunk) => Buffer.from(chunk))), async ({ checkpoint }) => {
    await nextTurn();
    saved.push(String(checkpoint));
  });
  return saved;
}

it("saves the newest whole line last, and none that was overtaken or cut off", async () => {
  expect(await savedFrom("1\n", "2\n3\n4", "5\n", "6")).toEqual(["1", "45"]);
});

it("saves an empty line as an empty checkpoint", async () => {
  expect(await savedFrom("\n")).toEqual([""]);
});

it("holds no more of a long line than it takes to have it refused", async () => {
  const [line] = await savedFrom("a".repeat(50_000), "a".repeat(50_000), "\n");
  expect(line).toHaveLength(16_385);
});

it("orders a line by when it was read, though its save has to wait", async () => {
  const input = new PassThrough();
  const sequences = [];
  let finishFirst: () => void;
  const first = new Promise<void>((resolve) => {
    finishFirst = resolve;
  });
  const done = saveLines(input, ({ sequence }) => {
    sequences.push(sequence);
    return first;
  });
  input.write("1\n");
  await nextTurn();
  input.end("2\n");
  await nextTurn();
  const otherSave = nextSequence();
  finishFirst();
  await done;
  expect(sequences.map((sequence) => sequence < otherSave)).toEqual([true, true]);
});
