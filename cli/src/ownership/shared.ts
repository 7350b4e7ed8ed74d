import { once } from "node:events";
import type { DescMessage, MessageShape } from "@bufbuild/protobuf";
import { durationMs } from "@bufbuild/protobuf/wkt";
import { type Event, EventKind, type Lease, type Ownership, WatchResponseSchema } from "@quorate/api/v1/ownership";
import type { Command } from "commander";
import {
  addClientOptions,
  type ClientOptions,
  exitStatus,
  formatDuration,
  parseUint64,
  print,
  printJson,
  printJsonLine,
  printTable,
  progress,
  withClient,
} from "../shared/index.ts";
import { parseTimeout } from "../shared/options.ts";

export interface ReadOptions extends ClientOptions {
  stale?: boolean;
  timeout?: number;
}

export function addTimeout(command: Command): Command {
  return addClientOptions(command).option("--timeout <duration>", "how long to wait (default: 30s)", parseTimeout);
}

export function addReadOptions(command: Command): Command {
  return addTimeout(command).option("--stale", "accept any node's answer, which needs no quorum");
}

export function addCheckOptions(command: Command): Command {
  return addTimeout(command).argument("<epoch>", "the epoch to check", parseUint64);
}

/** The first page, with the rows of all the others added to it. */
export async function allPages<Page extends { nextPageToken: string }>(
  page: (pageToken: string) => Promise<Page>,
  rowsOf: (page: Page) => unknown[],
): Promise<Page> {
  const all = await page("");
  while (all.nextPageToken) {
    const next = await page(all.nextPageToken);
    rowsOf(all).push(...rowsOf(next));
    all.nextPageToken = next.nextPageToken;
  }
  return all;
}

export function printKeys(ownerships: Ownership[]): void {
  printTable(
    ["KEY", "HOME", "EPOCH"],
    ownerships.map(({ key, home, epoch }) => [key, home, epoch]),
  );
}

export function printLeases(leases: Lease[]): void {
  printTable(
    ["LEASE", "HOLDER", "EPOCH", "TTL"],
    leases.map(({ name, holder, epoch, ttl }) => [name, holder, epoch, ttl ? formatDuration(durationMs(ttl)) : ""]),
  );
}

interface Single {
  ownership?: Ownership | undefined;
  lease?: Lease | undefined;
}

/** Prints a response that holds one key or one lease. */
export function printOne<Desc extends DescMessage>(
  schema: Desc,
  response: MessageShape<Desc> & Single,
  { json }: ClientOptions,
): void {
  if (json) printJson(schema, response);
  else if (response.ownership) printKeys([response.ownership]);
  else if (response.lease) printLeases([response.lease]);
}

/** The exit status carries the answer too, so that `check && write` is safe in a script. */
export function printCheck<Desc extends DescMessage>(
  schema: Desc,
  response: MessageShape<Desc> & Single & { current: boolean },
  { json }: ClientOptions,
): void {
  const epoch = (response.ownership ?? response.lease)?.epoch;
  if (json) printJson(schema, response);
  else if (response.current) print("current");
  else print(epoch === undefined ? "stale: there is no current epoch" : `stale: the current epoch is ${epoch}`);
  if (!response.current) process.exitCode = exitStatus.failed;
}

export function addWatchCommand(parent: Command): void {
  addClientOptions(parent.command("watch"))
    .description("print each change of a key or of a lease's holder, as it commits")
    .argument("[prefix]", "only keys and leases that start with this")
    .option("--after-revision <revision>", "start after this revision instead of now", parseUint64)
    .action((prefix: string | undefined, options: ClientOptions & { afterRevision?: bigint }) =>
      withClient(options, async ({ ownership }) => {
        let first = true;
        for await (const response of ownership.watch({ prefix, afterRevision: options.afterRevision })) {
          if (first) progress(`watching after revision ${response.revision}`);
          first = false;
          if (response.events.length === 0) continue;
          if (options.json) printJsonLine(WatchResponseSchema, response);
          else print(...response.events.map(describeEvent));
          // A slow reader holds up the watch rather than filling this process's memory.
          if (process.stdout.writableNeedDrain) await once(process.stdout, "drain");
        }
      }),
    );
}

function describeEvent({ revision, kind, ownership, lease }: Event): string {
  const subject = ownership ? `${ownership.key}  ${ownership.home}` : `${lease?.name}  ${lease?.holder}`;
  return `${revision}  ${EventKind[kind]?.toLowerCase()}  ${subject}  epoch ${(ownership ?? lease)?.epoch}`;
}
