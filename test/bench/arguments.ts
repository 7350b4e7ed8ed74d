import { type ParseArgsConfig, parseArgs } from "node:util";

export function quit(problem: string): never {
  console.error(`error: ${problem}`);
  process.exit(2);
}

/** Parses this script's flags. It also makes a signal an ordinary exit, so that the servers end with it. */
export function readFlags<const T extends NonNullable<ParseArgsConfig["options"]>>(usage: string, options: T) {
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));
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
