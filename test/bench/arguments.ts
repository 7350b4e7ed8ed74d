import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ParseArgsConfig, parseArgs } from "node:util";

export function quit(problem: string): never {
  console.error(`error: ${problem}`);
  process.exit(2);
}

/** Has every cluster keep its data in one directory, which goes with the servers even after Ctrl-C. */
export function cleanUpOnExit(): void {
  const scratch = mkdtempSync(join(tmpdir(), "quorate-run-"));
  process.env.TMPDIR = scratch;
  process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));
}

export function readFlags<const T extends NonNullable<ParseArgsConfig["options"]>>(usage: string, options: T) {
  if (process.argv.includes("--help")) {
    console.log(usage);
    process.exit(0);
  }
  try {
    return parseArgs({ options }).values;
  } catch (error) {
    return quit(`${(error as Error).message.split("\n")[0]}: see --help`);
  }
}

export function positive(flag: string, text: string): number {
  const value = Number(text);
  return Number.isFinite(value) && value > 0 ? value : quit(`--${flag} must be a number above 0, not "${text}"`);
}
