import type { Peer } from "@quorate/api/storage/v1/identity";
import type { Directory } from "@quorate/node";
import type { Attributes } from "@quorate/runtime/ports";
import { type Command, InvalidArgumentError } from "commander";
import { parseUint64, print, progress, serviceOption, table, UsageError } from "../shared/index.ts";

export interface OfflineFlags {
  dataDir: string;
  json?: boolean;
}

export interface RebuildFlags extends OfflineFlags {
  peers: string;
  minEpoch?: bigint;
}

/** For a command that works on a stopped node's data directory. */
export function addOfflineOptions(command: Command): Command {
  return command
    .addOption(serviceOption("--data-dir <directory>", "the stopped node's data directory").makeOptionMandatory())
    .option("--json", "print JSON");
}

export function addRebuildOptions(command: Command): Command {
  return addOfflineOptions(command)
    .requiredOption("--peers <file>", "the peers file, the same for every node in it")
    .option("--min-epoch <epoch>", "keep new epochs above this one, even if the clock is behind", parseMinEpoch);
}

function parseMinEpoch(text: string): bigint {
  const epoch = parseUint64(text);
  // Epochs count on from here for the life of the cluster, and clients keep them in signed 64-bit integers.
  if (epoch >= 2n ** 62n) throw new InvalidArgumentError("Give a number below 2^62, to leave room for new epochs.");
  return epoch;
}

export function directoryOf({ dataDir }: OfflineFlags): Directory {
  if (dataDir.trim() === "") throw new UsageError("--data-dir is empty");
  const say = (fields: Attributes, message: string): void => {
    const details = Object.entries(fields).map(([name, value]) => `${name}: ${value}`);
    progress(details.length > 0 ? `${message} (${details.join(", ")})` : message);
  };
  const diskWorker = new URL("./disk-worker.mjs", import.meta.url);
  return { dataDir, diskWorker, log: { debug() {}, info: say, warn: say, error: say } };
}

/** The entries of a peers file. */
export function peersJson(peers: readonly Peer[]): object[] {
  return peers.map(({ name, address, nonVoter }) => ({ id: name, address, non_voter: nonVoter }));
}

export function peersTable(peers: readonly Peer[]): string[] {
  const rows = peers.map(({ name, address, nonVoter }) => [name, address, nonVoter ? "held learner" : "voter"]);
  return table(["NAME", "ADDRESS", "ROLE"], rows);
}

/** Prints the facts with `--json`, and the lines otherwise. */
export function printResult({ json }: { json?: boolean }, facts: object, lines: readonly string[]): void {
  print(...(json ? JSON.stringify(facts, undefined, 2).split("\n") : lines));
}
