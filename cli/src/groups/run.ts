import type { Client } from "@quorate/client";
import { limits } from "@quorate/state";
import type { Command } from "commander";
import { StartError } from "../processes/process-group.ts";
import {
  addSupervisingCommand,
  graceOf,
  ignoreSuspension,
  type SupervisionOptions,
  stopSignals,
  userSignals,
} from "../processes/supervision.ts";
import {
  addClientOptions,
  type ClientOptions,
  formatDuration,
  parseInteger,
  progress,
  withClient,
} from "../shared/index.ts";
import { partitionEnvironment } from "./partition-environment.ts";
import { PartitionProcesses } from "./partition-processes.ts";

interface RunOptions extends ClientOptions, SupervisionOptions {
  partitions: number;
  member?: string;
}

export function addRunCommand(parent: Command): void {
  addClientOptions(addSupervisingCommand(parent, "a partition"))
    .description("join a group, and run a command once for each partition given, with its number in QUORATE_PARTITION")
    .requiredOption("--partitions <number>", "how many the group has", parseInteger(1, limits.partitions))
    .option("--member <name>", "this worker's name (default: host name and process ID)")
    .action((name: string, command: string[], options: RunOptions) => {
      const grace = graceOf(options);
      return withClient(options, (client) => work(client, name, command, { ...options, grace }));
    });
}

async function work(
  client: Client,
  group: string,
  command: string[],
  options: RunOptions & { grace: number },
): Promise<void> {
  const { partitions, ttl, member, grace } = options;
  const processes = new PartitionProcesses(command);
  const leave = new AbortController();
  for (const signal of stopSignals) process.on(signal, () => leave.abort(signal));
  for (const signal of userSignals) process.on(signal, () => processes.signal(signal));
  ignoreSuspension();

  const startedAt = new Map<number, bigint>();
  await client
    .group(group, {
      ...{ partitions, ttl, member, grace, signal: leave.signal },
      onError: (error, { partition, retryMs }) =>
        progress(
          `partition ${partition}: ${(error as Error).message}; next try in ${formatDuration(Math.round(retryMs))}`,
        ),
    })
    .run(async (owned) => {
      const { partition, epoch, signal } = owned;
      let { checkpoint } = owned;
      // The run before may have saved through `group save`, of which the SDK knows nothing.
      if (startedAt.get(partition) === epoch) {
        const { partitions } = await client.ownership.getGroup({ group, from: partition, pageSize: 1 }, { signal });
        checkpoint = partitions[0]?.checkpoint;
      }
      startedAt.set(partition, epoch);
      const env = partitionEnvironment({ ...owned, group, checkpoint }, options);
      const status = await processes
        .run(env, signal, () => grace)
        .catch((error: unknown) => {
          if (!(error instanceof StartError) || error.passing) throw error;
          leave.abort(error);
        });
      if (status && !signal.aborted) throw new Error(`the command exited with status ${status}`);
    });
  if (leave.signal.reason instanceof StartError) throw leave.signal.reason;
}
