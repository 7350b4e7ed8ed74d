import { expect, test } from "vitest";
import { parseSize } from "./quantities.ts";

test.each([
  ["4096", 4096n],
  ["64KiB", 65_536n],
  ["256 MiB", 268_435_456n],
  ["1.5gib", 1_610_612_736n],
  ["2Gi", 2_147_483_648n],
  ["500MB", 500_000_000n],
])("%s is %s bytes", (text, bytes) => expect(parseSize(text)).toBe(bytes));

test.each(["", "MiB", "-1", "1e6", "512M", "1,000", "9".repeat(30)])("%j is no size", (text) => {
  expect(() => parseSize(text)).toThrow("Give a size such as 512MiB");
});
