import { type GetGroupResponse, GetGroupResponseSchema } from "@quorate/api/v1/groups";
import type { OwnershipCalls } from "@quorate/client";
import type { Command } from "commander";
import { addTimeout, type ReadOptions } from "../ownership/shared.ts";
import { addRawOption, printRaw, type RawOptions, showValue } from "../ownership/value-output.ts";
import { CliError, parseInteger, print, printJson, UsageError, withClient } from "../shared/index.ts";
import { printGroups, printPartitions, printWorkers } from "./render.ts";

type ShowOptions = ReadOptions & RawOptions & { partitions?: boolean };

export function addShowCommand(parent: Command): void {
  addRawOption(addTimeout(parent.command("show <name>")), "only the partition's checkpoint, byte for byte")
    .description("show a group and its workers, or one of its partitions")
    .argument("[partition]", "show this partition, with its whole checkpoint", parseInteger())
    .option("--partitions", "also list every partition, as --json does")
    .action((group: string, partition: number | undefined, options: ShowOptions) => {
      if (options.raw && partition === undefined) throw new UsageError("--raw prints one checkpoint: name a partition");
      return withClient(options, ({ ownership }) =>
        partition === undefined ? showGroup(ownership, group, options) : showOne(ownership, group, partition, options),
      );
    });
}

async function showGroup(ownership: OwnershipCalls, group: string, options: ShowOptions): Promise<void> {
  // The checkpoints of a whole group can come to 256 MiB, so they are read only when they are wanted.
  const whole = options.json || options.partitions;
  const page = (from: number): Promise<GetGroupResponse> =>
    ownership.getGroup({ group, from, pageSize: whole ? 0 : 1 }, { timeoutMs: options.timeout });
  const all = await page(0);
  while (whole && all.partitions.length < (all.group?.partitions ?? 0)) {
    const { partitions } = await page(all.partitions.length);
    if (partitions.length === 0) throw new CliError("the group was deleted and made again meanwhile: try again");
    all.partitions.push(...partitions);
  }
  if (options.json) return printJson(GetGroupResponseSchema, all);
  printGroups([all.group]);
  if (all.workers.length > 0) {
    print("");
    printWorkers(all.workers);
  }
  if (whole) {
    print("");
    printPartitions(all.partitions);
  }
}

async function showOne(ownership: OwnershipCalls, group: string, from: number, options: ShowOptions): Promise<void> {
  const response = await ownership.getGroup({ group, from, pageSize: 1 }, { timeoutMs: options.timeout });
  const [partition] = response.partitions;
  if (!partition) {
    const last = (response.group?.partitions ?? 0) - 1;
    throw new CliError(`group ${JSON.stringify(group)} has partitions 0 to ${last}`, undefined, "UNKNOWN_KEY");
  }
  if (options.json) printJson(GetGroupResponseSchema, response);
  else if (options.raw) printRaw(partition.checkpoint ?? new Uint8Array());
  else printPartitions([partition], showValue);
}
