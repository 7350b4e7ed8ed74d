import { constants } from "node:os";
import type { HeldLease } from "@quorate/client";
import { type Command, Option } from "commander";
import {
  addClientOptions,
  CliError,
  type ClientOptions,
  exitStatus,
  parseDuration,
  UsageError,
  withClient,
} from "../shared/index.ts";
import { type ProcessGroup, startProcessGroup } from "./process-group.ts";

interface RunOptions extends ClientOptions {
  ttl: number;
  holder?: string;
  wait: boolean;
  grace?: number;
}

const forwarded = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2"] as const;

export function addRunCommand(parent: Command): void {
  addClientOptions(parent.command("run <name> <command...>"))
    .usage("<name> [options] -- <command...>")
    .description("run a command while holding a lease, with the epoch in QUORATE_EPOCH, and stop it on loss")
    .addOption(
      new Option("--ttl <duration>", "how long the lease outlives this process")
        .argParser(parseDuration)
        .default(15_000, "15s"),
    )
    .option("--holder <holder>", "who is asking (default: host name and process ID)")
    .option("--no-wait", "fail if the lease is held, instead of waiting in line")
    .option("--grace <duration>", "time from SIGTERM to SIGKILL (default: a fifth of --ttl)", parseDuration)
    .action(async (name: string, command: string[], options: RunOptions) => {
      process.exitCode = await run(name, command, options);
    });
}

async function run(name: string, command: string[], options: RunOptions): Promise<number> {
  const { ttl, holder, wait, grace = ttl / 5 } = options;
  if (grace > ttl / 2)
    throw new UsageError("--grace can be at most half of --ttl, since it must end before the lease does");

  let group: ProcessGroup | undefined;
  const interrupted = new AbortController();
  for (const signal of forwarded) process.on(signal, () => (group ? group.signal(signal) : interrupted.abort(signal)));
  // Ctrl-Z would suspend the renewals, and leave the command running.
  process.on("SIGTSTP", () => {});

  async function supervise({ epoch, signal, remaining }: HeldLease): Promise<number> {
    signal.throwIfAborted();
    group = startProcessGroup(command, { ...process.env, QUORATE_EPOCH: String(epoch), QUORATE_LEASE: name });
    try {
      await Promise.race([group.status, new Promise((resolve) => signal.addEventListener("abort", resolve))]);
    } finally {
      // Also after a clean exit: nothing that the command started may outlive the lease.
      await group.stop(Math.min(grace, remaining()));
    }
    return group.status;
  }

  try {
    return await withClient(options, (client) =>
      client.withLease(name, { ttl, holder, wait, grace, signal: interrupted.signal }, supervise),
    );
  } catch (error) {
    if (interrupted.signal.aborted) return 128 + constants.signals[interrupted.signal.reason as NodeJS.Signals];
    const { reason, message } = error as { reason?: string; message: string };
    const lost = reason === "LEASE_LOST" || (reason === "CLUSTER_LOST" && group !== undefined);
    throw lost ? new CliError(message, exitStatus.leaseLost, reason) : error;
  }
}
