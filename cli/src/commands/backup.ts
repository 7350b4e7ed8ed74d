import type { Client } from "@quorate/client";
import type { Backup } from "@quorate/node/logic";
import { parseName } from "@quorate/policy";
import type { Command } from "commander";
import {
  addRebuildOptions,
  directoryOf,
  peersJson,
  peersTable,
  printResult,
  type RebuildFlags,
} from "../recovery/shared.ts";
import { addClientOptions, argument, type ClientOptions, withClient } from "../shared/index.ts";
import { parseTimeout } from "../shared/options.ts";

/** Adds `backup` and `restore`. */
export function addBackupCommand(parent: Command): void {
  addClientOptions(parent.command("backup <file>"))
    .description("save a consistent, checksummed snapshot of a live cluster")
    .option("--timeout <duration>", "how long to wait for a leader (default: 30s)", parseTimeout)
    .action(backup);

  addRebuildOptions(parent.command("restore <file>"))
    .description("put a backup in an empty data directory, to found a new generation from")
    .requiredOption("--name <name>", "the member that will run there", argument(parseName))
    .action(restore);
}

function backup(file: string, options: ClientOptions & { timeout?: number }): Promise<void> {
  async function* download({ membership }: Client): AsyncGenerator<Uint8Array> {
    for await (const { data } of membership.backup({}, { timeoutMs: options.timeout })) yield data;
  }
  return withClient(options, async (client) => {
    const { saveBackup } = await import("@quorate/node");
    const saved = await saveBackup(file, download(client));
    printResult(options, { file, ...factsOf(saved) }, [`Saved ${file}: ${describe(saved)}.`]);
  });
}

async function restore(file: string, flags: RebuildFlags & { name: string }): Promise<void> {
  const { restoreNode } = await import("@quorate/node");
  const restored = await restoreNode(file, { ...flags, ...directoryOf(flags) });
  const warnings = warningsOf(restored);
  printResult(flags, { name: flags.name, peers: peersJson(restored.peers), ...factsOf(restored), warnings }, [
    ...peersTable(restored.peers),
    "",
    `Restored ${describe(restored)}. Whatever was acknowledged after the backup is lost.`,
    "Every key gets a new epoch, which its home must read again.",
    ...warnings.map((warning) => `Warning: ${warning}.`),
    `Start ${flags.name}: it waits until every listed node has the same peers file.`,
  ]);
}

function warningsOf({ state: { tokens } }: Backup): string[] {
  if (tokens.size === 0) return [];
  const advice = `the backup has ${tokens.size}, so check \`quorate token list\``;
  return [`tokens revoked since the backup work again, and those created since do not: ${advice}`];
}

function factsOf({ snapshot: { clusterId, generation, index, checksum }, state }: Backup): object {
  return { clusterId, generation: String(generation), index: Number(index), keys: state.keys.size, checksum };
}

function describe({ snapshot, state }: Backup): string {
  const keys = `${state.keys.size} ${state.keys.size === 1 ? "key" : "keys"}`;
  return `cluster ${snapshot.clusterId} at index ${snapshot.index}, with ${keys}`;
}
