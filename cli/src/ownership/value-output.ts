import { isUtf8 } from "node:buffer";
import { type Command, Option } from "commander";
import { clean, print } from "../shared/index.ts";

export interface RawOptions {
  raw?: boolean;
}

const briefCharacters = 48;

export function addRawOption(command: Command, what = "only the value, byte for byte"): Command {
  return command.addOption(new Option("--raw", `print ${what}`).conflicts("json"));
}

/** The text that the bytes are, if they are UTF-8. */
export function textOf(value: Uint8Array): string | undefined {
  return isUtf8(value) ? Buffer.from(value).toString() : undefined;
}

function asText(value: Uint8Array): string {
  return textOf(value) ?? `0x${Buffer.from(value).toString("hex")}`;
}

/** One line that is safe for a terminal. */
export function showValue(value: Uint8Array): string {
  return clean(asText(value));
}

/** Like `showValue`, and short enough for one row among many. */
export function showBriefly(value: Uint8Array): string {
  // A character takes at most two code units, so this is enough to tell whether there are too many.
  const characters = [...clean(asText(value).slice(0, 2 * briefCharacters + 1))];
  if (characters.length <= briefCharacters) return characters.join("");
  return `${characters.slice(0, briefCharacters).join("")}... (${value.length} bytes)`;
}

/** Writes the bytes and `end`. A terminal would obey them, so it gets their lines with the control characters escaped. */
export function printRaw(value: Uint8Array, end = ""): void {
  if (process.stdout.isTTY) print(...asText(value).replace(/\n$/, "").split("\n"));
  else process.stdout.write(Buffer.concat([value, Buffer.from(end)]));
}
