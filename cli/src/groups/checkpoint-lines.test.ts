import { PassThrough, Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, it } from "vitest";
import { saveLines } from "./checkpoint-lines.ts";
import { nextSequence } from "./save-order.ts";

async function savedFrom(...chunks: string[]): Promise<string[]> {
  const saved: string[] = [];
  const input = Readable.from(chunks.map((chunk) => Buffer.from(chunk)));
  await saveLines(input, {
    async save({ checkpoint }) {
      await nextTurn();
      saved.push(String(checkpoint));
    },
    onTooLong: () => saved.push("too long"),
  });
  return saved;
}

it("saves the newest whole line last, and none that was overtaken or cut off", async () => {
  expect(await savedFrom("1\n", "2\n3\n4", "5\n", "6")).toEqual(["1", "45"]);
});

it("saves an empty line as an empty checkpoint", async () => {
  expect(await savedFrom("\n")).toEqual([""]);
});

it("saves no part of a line that is too long, and the line before it all the same", async () => {
  expect(await savedFrom("é".repeat(8192), "é", "\n")).toEqual(["too long"]);
  expect(await savedFrom(`1\né\n${"a".repeat(16_385)}\n`)).toEqual(["too long", "é"]);
});

it("orders a line by when it was read, though its save has to wait", async () => {
  const input = new PassThrough();
  const sequences = [];
  let finishFirst: () => void;
  const first = new Promise<void>((resolve) => {
    finishFirst = resolve;
  });
  const done = saveLines(input, {
    save({ sequence }) {
      sequences.push(sequence);
      return first;
    },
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
