import type { Command } from "commander";
import { UsageError } from "../shared/index.ts";
import { readInput } from "../shared/input.ts";

export interface ValueOptions {
  value?: string | undefined;
  valueFile?: string | undefined;
}

const textHelp = "the value as text, or - for the bytes of standard input";

function addValueFile(command: Command): Command {
  return command.option("--value-file <file>", "take the value from this file, byte for byte");
}

/** For a command that may take a value. */
export function addValueOptions(command: Command): Command {
  return addValueFile(command.option("--value <text>", textHelp));
}

/** For a command that must have one. */
export function addValueArgument(command: Command): Command {
  return addValueFile(command.argument("[value]", textHelp));
}

export async function readValue({ value, valueFile }: ValueOptions, maxBytes: number): Promise<Uint8Array | undefined> {
  if (value !== undefined && valueFile !== undefined) throw new UsageError("give a value or --value-file, not both");
  const path = value === "-" ? value : valueFile;
  if (path !== undefined) return readInput(path, maxBytes);
  return value === undefined ? undefined : Buffer.from(value);
}

export async function requireValue(options: ValueOptions, maxBytes: number): Promise<Uint8Array> {
  const value = await readValue(options, maxBytes);
  if (value === undefined) throw new UsageError("give a value, - for standard input, or --value-file");
  return value;
}
