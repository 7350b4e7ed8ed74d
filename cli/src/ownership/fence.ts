import { create } from "@bufbuild/protobuf";
import { type Condition, ConditionSchema } from "@quorate/api/v1/records";
import type { Command } from "commander";
import { parseInteger, parseUint64, UsageError } from "../shared/index.ts";

export interface FenceOptions {
  lease?: string;
  key?: string;
  group?: string;
  partition?: number;
  epoch?: bigint;
}

export function addFenceOptions(command: Command): Command {
  return command
    .option("--lease <name>", "refuse unless this lease is held at --epoch")
    .option("--key <key>", "refuse unless this key is at --epoch")
    .option("--group <name>", "refuse unless this group's --partition is owned at --epoch")
    .option("--partition <number>", "the partition of --group", parseInteger())
    .option("--epoch <epoch>", "the epoch of --lease, --key or --partition", parseUint64);
}

/** Half a fence is wrong usage, because the write would otherwise go ahead unguarded. */
export function fenceOf(options: FenceOptions): Condition[] {
  const { epoch, partition } = options;
  const subjects = (["lease", "key", "group"] as const).flatMap((name) => {
    const value = options[name];
    return value === undefined ? [] : [{ case: name, value }];
  });
  if (subjects.length !== (epoch === undefined ? 0 : 1)) {
    throw new UsageError("give --epoch together with exactly one of --lease, --key and --group");
  }
  if ((options.group === undefined) !== (partition === undefined)) {
    throw new UsageError("give --group and --partition together");
  }
  return subjects.map((subject) => create(ConditionSchema, { subject, epoch, partition }));
}
