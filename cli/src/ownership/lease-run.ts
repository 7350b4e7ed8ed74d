import { constants } from "node:os";
import type { HeldLease } from "@quorate/client";
import { limits } from "@quorate/state";
import type { Command } from "commander";
import { type ProcessGroup, startProcessGroup } from "../processes/process-group.ts";
import {
  addSupervisingCommand,
  graceOf,
  ignoreSuspension,
  type SupervisionOptions,
  stopSignals,
  superviseGroup,
  userSignals,
} from "../processes/supervision.ts";
import { addClientOptions, CliError, type ClientOptions, exitStatus, withClient } from "../shared/index.ts";
import { addLimitOption } from "./shared.ts";
import { addValueOptions, readValue, type ValueOptions } from "./value-input.ts";

interface RunOptions extends ClientOptions, SupervisionOptions, ValueOptions {
  holder?: string;
  wait: boolean;
  limit?: number;
}

export function addRunCommand(parent: Command): void {
  addValueOptions(addLimitOption(addClientOptions(addSupervisingCommand(parent, "the lease"))))
    .description("run a command while holding a lease, with the epoch in QUORATE_EPOCH, and stop it on loss")
    .option("--holder <holder>", "who is asking (default: host name and process ID)")
    .option("--no-wait", "fail if the lease is held, instead of waiting in line")
    .action(async (name: string, command: string[], options: RunOptions) => {
      process.exitCode = await run(name, command, options);
    });
}

async function run(name: string, command: string[], options: RunOptions): Promise<number> {
  const { ttl, holder, wait, limit } = options;
  const grace = graceOf(options);
  const value = await readValue(options, limits.leaseValueBytes);

  let group: ProcessGroup | undefined;
  const interrupted = new AbortController();
  for (const signal of [...stopSignals, ...userSignals]) {
    process.on(signal, () => (group ? group.signal(signal) : interrupted.abort(signal)));
  }
  ignoreSuspension();

  async function supervise({ epoch, signal, remaining }: HeldLease): Promise<number> {
    const env = { ...process.env, QUORATE_EPOCH: String(epoch), QUORATE_LEASE: name };
    group = await startProcessGroup(command, env, "inherit", signal);
    return superviseGroup(group, signal, () => Math.min(grace, remaining()));
  }

  try {
    return await withClient(options, (client) =>
      client.withLease(name, { ttl, holder, wait, grace, limit, value, signal: interrupted.signal }, supervise),
    );
  } catch (error) {
    if (interrupted.signal.aborted) return 128 + constants.signals[interrupted.signal.reason as NodeJS.Signals];
    const { reason, message } = error as { reason?: string; message: string };
    const lost = reason === "LEASE_LOST" || (reason === "CLUSTER_LOST" && group !== undefined);
    throw lost ? new CliError(message, exitStatus.leaseLost, reason) : error;
  }
}
