import { expect, it } from "vitest";
import { formatDuration } from "./output.ts";
import { parseDuration, parseInteger, parseUint64 } from "./parsers.ts";

it.each([
  ["500ms", 500],
  ["1.5s", 1500],
  ["1h30m", 5_400_000],
  [" 2D ", 172_800_000],
  ["0", 0],
])("reads the duration %j, and writes it back without loss", (text, ms) => {
  expect([parseDuration(text), parseDuration(formatDuration(ms))]).toEqual([ms, ms]);
});

it.each(["", "30", "-1s", "1 s", "1w", "1e3s", "s", "25d"])("refuses the duration %j", (text) => {
  expect(() => parseDuration(text)).toThrow(/Give a duration/);
});

it.each(["", "0", "10", "1.5", "0x5", "1e0", "-1"])("refuses %j as a whole number from 1 to 9", (text) => {
  expect(() => parseInteger(1, 9)(text)).toThrow("from 1 to 9");
});

it("reads 64-bit numbers exactly, and no larger one", () => {
  expect(parseUint64("18446744073709551615")).toBe(2n ** 64n - 1n);
  expect(() => parseUint64("18446744073709551616")).toThrow("below 2^64");
});
