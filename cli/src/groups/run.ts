import type { Client, GroupFailure, HeldPartition, QuorateError } from "@quorate/client";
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
import type { Line, LineSink } from "./checkpoint-lines.ts";
import { partitionEnvironment } from "./partition-environment.ts";
import { PartitionProcesses } from "./partition-processes.ts";

interface RunOptions extends ClientOptions, SupervisionOptions {
  partitions: number;
  member?: string;
}

const checkpointHelp = `
The command finds its epoch in QUORATE_EPOCH, and the last checkpoint in QUORATE_CHECKPOINT.
It saves one with \`quorate group save VALUE\`, or by writing a line to descriptor 3.`;

export function addRunCommand(parent: Command): void {
  addClientOptions(addSupervisingCommand(parent, "a partition"))
    .description("join a group, and run a command once for each partition given, with its number in QUORATE_PARTITION")
    .addHelpText("after", checkpointHelp)
    .requiredOption("--partitions <number>", "how many the group has", parseInteger(1, limits.partitions))
    .option("--member <name>", "this worker's name (default: a new one each time)")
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

  const lastEpochs = new Map<number, bigint>();
  /** An earlier run under the same epoch may have saved, and not through the SDK's worker. */
  async function checkpointOf({
    partition,
    epoch,
    signal,
    checkpoint,
  }: HeldPartition): Promise<Uint8Array | undefined> {
    const ranBefore = lastEpochs.get(partition) === epoch;
    lastEpochs.set(partition, epoch);
    if (!ranBefore) return checkpoint;
    const page = await client.ownership.getGroup({ group, from: partition, pageSize: 1 }, { signal });
    return page.partitions[0]?.checkpoint;
  }

  async function save({ partition, epoch, remaining }: HeldPartition, line: Line): Promise<void> {
    const timeoutMs = Math.max(remaining(), 1);
    await client.ownership
      .saveCheckpoint({ group, partition, epoch, ...line }, { timeoutMs })
      .catch((error: QuorateError) => {
        const overtaken = error.reason === "CONDITION_FAILED";
        const outcome = error.reason === "OUTCOME_UNKNOWN" ? "may not have been" : "was not";
        if (!overtaken) progress(`partition ${partition}: a checkpoint ${outcome} saved: ${error.message}`);
      });
  }

  async function runCommand(held: HeldPartition): Promise<void> {
    try {
      const env = partitionEnvironment(group, { ...held, checkpoint: await checkpointOf(held) }, options);
      const graceMs = (): number => Math.min(grace, held.remaining());
      const tooLong = `partition ${held.partition}: a checkpoint was not saved: its line is over the limit of 16 KiB`;
      const lines: LineSink = { save: (line) => save(held, line), onTooLong: () => progress(tooLong) };
      const status = await processes.run({ env, signal: held.signal, graceMs, lines });
      if (status) throw new Error(`the command exited with status ${status}`);
    } catch (error) {
      // Its partitions would never be worked on, while another worker may have the command.
      if (error instanceof StartError && !error.passing) leave.abort(error);
      else if (!held.signal.aborted) throw error;
    }
  }

  await client.group(group, { partitions, ttl, member, grace, signal: leave.signal, onError: report }).run(runCommand);
  if (leave.signal.reason instanceof StartError) throw leave.signal.reason;
}

function report(error: unknown, { partition, retryMs }: GroupFailure): void {
  const { message } = error as Error;
  const when = retryMs ? ` in ${formatDuration(retryMs)}` : "";
  if (partition === undefined) progress(`${message}; joining again${when}`);
  else progress(`partition ${partition}: ${message}${when && `; running it again${when}`}`);
}
