import { parseName } from "@quorate/policy";
import type { Command } from "commander";
import { contentsOf, describeBackup, factsOf, warningsOf } from "../recovery/backup-facts.ts";
import {
  addRebuildOptions,
  directoryOf,
  peersJson,
  peersTable,
  printResult,
  type RebuildFlags,
} from "../recovery/shared.ts";
import { argument, UsageError } from "../shared/index.ts";

interface Flags extends Partial<RebuildFlags> {
  name?: string;
  dryRun?: boolean;
}

export function addRestoreCommand(parent: Command): void {
  const command = addRebuildOptions(parent.command("restore <file>"))
    .description("put a backup in an empty data directory, to found a new generation from")
    .option("--name <name>", "the member that will run there", argument(parseName))
    .option("--dry-run", "check the file and say what it holds; it needs no other flag")
    .action((file: string, flags: Flags) => (flags.dryRun ? inspect : restore)(file, flags));
  for (const option of command.options) option.makeOptionMandatory(false);
}

async function restore(file: string, flags: Flags): Promise<void> {
  const { name, dataDir, peers } = flags;
  if (name === undefined || dataDir === undefined || peers === undefined) {
    throw new UsageError("a restore needs --data-dir, --peers and --name; --dry-run only checks the file");
  }
  const { restoreNode } = await import("@quorate/node");
  const restored = await restoreNode(file, { ...flags, name, peers, ...directoryOf({ dataDir }) });
  const warnings = warningsOf(restored);
  printResult(flags, { name, peers: peersJson(restored.peers), ...factsOf(restored), warnings }, [
    ...peersTable(restored.peers),
    "",
    `Restored ${describeBackup(restored)}. Whatever was acknowledged after the backup is lost.`,
    "Every key gets a new epoch, which its home must read again.",
    ...warnings.map((warning) => `Warning: ${warning}.`),
    `Start ${name}: it waits until every listed node has the same peers file.`,
  ]);
}

async function inspect(file: string, flags: Flags): Promise<void> {
  const { checkBackup } = await import("@quorate/node");
  const backup = await checkBackup(file, flags);
  const [{ facts, lines }, warnings] = [contentsOf(backup), warningsOf(backup)];
  printResult(flags, { file, ...factsOf(backup), ...facts, warnings }, [
    `Dry run: ${file} is intact, and nothing was written.`,
    ...lines,
    ...warnings.map((warning) => `Warning: ${warning}.`),
  ]);
}
