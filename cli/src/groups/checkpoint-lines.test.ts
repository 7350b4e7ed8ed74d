import { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, it } from "vitest";
import { saveLines } from "./checkpoint-lines.ts";

async function savedFrom(...chunks: string[]): Promise<string[]> {
  const saved: string[] = [];
  await saveLines(Readable.from(chunks.map((chunk) => Buffer.from(chunk))), async (line) => {
    await nextTurn();
    saved.push(String(line));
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
