import { randomUUID } from "node:crypto";
import { type Command, InvalidArgumentError, Option } from "commander";
import { addClientOptions, type ClientOptions } from "./client.ts";
import { parseDuration } from "./parsers.ts";

/** A flag that is also a variable: `--data-dir` is `QUORATE_DATA_DIR`. The flag wins. */
export function serviceOption(flags: string, description: string): Option {
  const option = new Option(flags, description);
  const variable = `QUORATE_${option.name().toUpperCase().replaceAll("-", "_")}`;
  if (!option.isBoolean()) return option.env(variable);

  // Commander takes any value of a switch's variable as "on", even "false".
  const value = process.env[variable]?.trim() ?? "true";
  if (/^(false|0|no|off)$/i.test(value)) return option;
  return option.env(variable).argParser(() => {
    if (/^(true|1|yes|on)$/i.test(value)) return true;
    throw new InvalidArgumentError(`Set ${variable} to true or false.`);
  });
}

export interface MutationOptions extends ClientOptions {
  /** Generated when the flag is absent. */
  idempotencyKey: string;
  /** In milliseconds. */
  timeout: number;
}

export function parseTimeout(text: string): number {
  const timeout = parseDuration(text);
  if (timeout === 0) throw new InvalidArgumentError("Give a time above 0, such as 30s.");
  return timeout;
}

export function addMutationOptions(command: Command, timeout = "30s"): Command {
  return addClientOptions(command)
    .addOption(
      new Option("--idempotency-key <key>", "a retry with the same key takes effect once").default(
        randomUUID(),
        "generated",
      ),
    )
    .addOption(
      new Option("--timeout <duration>", "how long to wait for the outcome")
        .argParser(parseTimeout)
        .default(parseDuration(timeout), timeout),
    );
}
