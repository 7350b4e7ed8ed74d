import { expect, it, onTestFinished, vi } from "vitest";
import { printRaw, showBriefly, showValue } from "./value-output.ts";

it.each([
  ["text", Buffer.from("10.0.0.7:80 é"), "10.0.0.7:80 é"],
  ["control characters", Buffer.from("a\u001b[2J\u009b\n\0"), "a\\u001b[2J\\u009b\\u000a\\u0000"],
  ["bytes that are no text", Buffer.from([0x9b, 0xff, 0x41]), "0x9bff41"],
])("shows %s on one harmless line", (_, value, shown) => {
  expect([showValue(value), showBriefly(value)]).toEqual([shown, shown]);
});

it("shortens a long value between characters, and gives its size", () => {
  expect(showBriefly(Buffer.from("😀".repeat(48)))).toBe("😀".repeat(48));
  expect(showBriefly(Buffer.from("😀".repeat(49)))).toBe(`${"😀".repeat(48)}... (196 bytes)`);
});

it("keeps a raw value's lines on a terminal, and escapes its other control characters", () => {
  const { isTTY } = process.stdout;
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  onTestFinished(() => {
    write.mockRestore();
    process.stdout.isTTY = isTTY;
  });
  process.stdout.isTTY = true;
  printRaw(Buffer.from("a\n\u001b[2Jb\n"));
  expect(write.mock.calls).toEqual([["a\n\\u001b[2Jb\n"]]);
});
