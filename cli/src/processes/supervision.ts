import { once } from "node:events";
import { type Command, Option } from "commander";
import { parseDuration, UsageError } from "../shared/index.ts";
import type { ProcessGroup } from "./process-group.ts";

export interface SupervisionOptions {
  ttl: number;
  grace?: number;
}

export const stopSignals = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;
export const userSignals = ["SIGUSR1", "SIGUSR2"] as const;

/** Makes `run`, for a command that runs only while this process holds `what`. */
export function addSupervisingCommand(parent: Command, what: string): Command {
  return parent
    .command("run <name> <command...>")
    .usage("<name> [options] -- <command...>")
    .addOption(
      new Option("--ttl <duration>", `how long ${what} outlives this process`)
        .argParser(parseDuration)
        .default(15_000, "15s"),
    )
    .option("--grace <duration>", "time from SIGTERM to SIGKILL (default: a fifth of --ttl)", parseDuration);
}

export function graceOf({ ttl, grace = ttl / 5 }: SupervisionOptions): number {
  if (grace <= ttl / 2) return grace;
  throw new UsageError("--grace can be at most half of --ttl, since it must end before the lease does");
}

/** Ctrl-Z would suspend the renewals, and leave the command running. */
export function ignoreSuspension(): void {
  process.on("SIGTSTP", () => {});
}

/** Resolves to the command's status, once it has exited or `signal` has stopped it. Nothing is then left of its group. */
export async function superviseGroup(group: ProcessGroup, signal: AbortSignal, graceMs: () => number): Promise<number> {
  const over = new AbortController();
  try {
    await Promise.race([group.status, signal.aborted || once(signal, "abort", { signal: over.signal })]);
  } finally {
    over.abort();
    // Also after a clean exit: nothing that the command started may go on unsupervised.
    await group.stop(graceMs());
  }
  return group.status;
}
