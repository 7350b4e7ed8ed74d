import type { Backup } from "@quorate/node/logic";
import { type Command, InvalidArgumentError } from "commander";
import { describeBackup, factsOf } from "../recovery/backup-facts.ts";
import { printResult } from "../recovery/shared.ts";
import { openClient } from "../shared/client.ts";
import {
  addClientOptions,
  type ClientOptions,
  outputDrained,
  parseDuration,
  parseInteger,
  progress,
  UsageError,
} from "../shared/index.ts";
import { parseTimeout } from "../shared/options.ts";

interface Flags extends ClientOptions {
  timeout?: number;
  every?: number;
  keep?: number;
  metricsListen?: string;
}

export function addBackupCommand(parent: Command): void {
  addClientOptions(parent.command("backup"))
    .description("save a consistent, checksummed snapshot of a live cluster")
    .argument("<path>", "a file; - for standard output; with --every or --keep, a directory")
    .option("--timeout <duration>", "how long to wait for a leader (default: 30s)", parseTimeout)
    .option("--every <duration>", "stay up, and take one this often", parseInterval)
    .option("--keep <count>", "once a new one has been verified, drop all but this many", parseInteger(1))
    .option("--metrics-listen <host:port>", "with --every: serve /metrics, /livez and /readyz here")
    .action(run);
}

function parseInterval(text: string): number {
  const ms = parseDuration(text);
  if (ms < 1000) throw new InvalidArgumentError("Give at least 1s.");
  return ms;
}

async function run(path: string, flags: Flags): Promise<void> {
  const { every, keep } = flags;
  if (flags.metricsListen && !every) throw new UsageError("--metrics-listen needs --every");
  if (path === "-") return toStandardOutput(flags);
  const report = (file: string, backup: Backup): void =>
    printResult(flags, { file, ...factsOf(backup) }, [`Saved ${file}: ${describeBackup(backup)}.`]);
  // A missing token is wrong usage, and no failure to try again.
  await (await openClient(flags)).close();
  if (!every && !keep) return report(path, await (await import("@quorate/node")).saveBackup(path, download(flags)));

  const directory = new (await import("../recovery/backup-directory.ts")).BackupDirectory(path, keep);
  if (every) {
    const { keepBackingUp } = await import("../recovery/backup-schedule.ts");
    return keepBackingUp(directory, { ...flags, every }, (signal) => download(flags, signal));
  }
  const { file, backup } = await directory.add(download(flags));
  report(file, backup);
}

/** With a client of its own each time, so that a token file that has been replaced is read again. */
async function* download(flags: Flags, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
  const client = await openClient(flags);
  try {
    for await (const { data } of client.membership.backup({}, { timeoutMs: flags.timeout, signal })) yield data;
  } finally {
    await client.close();
  }
}

async function toStandardOutput(flags: Flags): Promise<void> {
  if (flags.every || flags.keep || flags.json) throw new UsageError("`backup -` takes no --every, --keep or --json");
  if (process.stdout.isTTY) throw new UsageError("a backup is not text: pipe it, or name a file");
  const { readBackup } = await import("@quorate/node/logic");
  // A reader that leaves early has only part of it, which is a failure here as it is not for a list.
  process.exitCode = 1;
  let failure: unknown;
  async function* written(): AsyncGenerator<Uint8Array> {
    try {
      for await (const piece of download(flags)) {
        process.stdout.write(piece);
        await outputDrained();
        yield piece;
      }
    } catch (error) {
      failure = error;
    }
  }
  const pieces = written();
  const backup = await readBackup(pieces, "the backup that arrived")
    .catch((error: unknown) => Promise.reject(failure ?? error))
    .finally(() => pieces.return(undefined));
  await new Promise((resolve) => process.stdout.write("", (error) => error || resolve(undefined)));
  process.exitCode = 0;
  progress(`Wrote ${describeBackup(backup)}.`);
}
