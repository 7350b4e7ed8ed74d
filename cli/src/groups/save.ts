import { SaveCheckpointResponseSchema } from "@quorate/api/v1/groups";
import { limits } from "@quorate/state";
import { type Command, Option } from "commander";
import { addTimeout, type ReadOptions } from "../ownership/shared.ts";
import { addValueArgument, requireValue, type ValueOptions } from "../ownership/value-input.ts";
import { parseInteger, parseUint64, printJson, UsageError, withClient } from "../shared/index.ts";
import { nextSequence } from "./save-order.ts";

interface SaveOptions extends ReadOptions, ValueOptions {
  group?: string;
  partition?: number;
  epoch?: bigint;
}

export function addSaveCommand(parent: Command): void {
  addValueArgument(addTimeout(parent.command("save")))
    .description("store a partition's checkpoint, from a command that `group run` started")
    .addOption(new Option("--group <name>", "the group").env("QUORATE_GROUP"))
    .addOption(new Option("--partition <number>", "the partition").env("QUORATE_PARTITION").argParser(parseInteger()))
    .addOption(new Option("--epoch <epoch>", "the partition's epoch").env("QUORATE_EPOCH").argParser(parseUint64))
    .action(async (text: string | undefined, options: SaveOptions) => {
      const { group, partition, epoch } = options;
      if (group === undefined || partition === undefined || epoch === undefined) {
        throw new UsageError("run this under `quorate group run`, or give --group, --partition and --epoch");
      }
      const checkpoint = await requireValue({ ...options, value: text }, limits.recordValueBytes);
      const response = await withClient(options, ({ ownership }) =>
        ownership.saveCheckpoint(
          { group, partition, epoch, checkpoint, sequence: nextSequence() },
          { timeoutMs: options.timeout },
        ),
      );
      if (options.json) printJson(SaveCheckpointResponseSchema, response);
    });
}
