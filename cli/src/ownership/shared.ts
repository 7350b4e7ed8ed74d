import type { DescMessage, Message, MessageShape } from "@bufbuild/protobuf";
import { type Lease, type Ownership, OwnershipService } from "@quorate/api/v1/ownership";
import type { OwnershipCalls } from "@quorate/client";
import { limits } from "@quorate/state";
import type { Command } from "commander";
import {
  addClientOptions,
  type ClientOptions,
  exitStatus,
  parseInteger,
  parseUint64,
  print,
  printJson,
  printTable,
  withClient,
} from "../shared/index.ts";
import { parseTimeout } from "../shared/options.ts";
import { printLeases } from "./render-leases.ts";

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

export function addLimitOption(command: Command): Command {
  const help = "take one permit of a semaphore that has up to this many holders";
  return command.option("--limit <holders>", help, parseInteger(1, limits.permits));
}

type ListName = "listKeys" | "listLeases" | "listRecords" | "listGroups" | "listPresences";
type Page<Name extends ListName> = Awaited<ReturnType<OwnershipCalls[Name]>> & Message & { nextPageToken: string };

/** The action of a `list` command. It prints the first page, with the rows of all the others added to it. */
export function listAction<Name extends ListName, Row>(
  name: Name,
  rowsOf: (page: Page<Name>) => Row[],
  printRows: (rows: Row[]) => void,
): (prefix: string | undefined, options: ReadOptions) => Promise<void> {
  return (prefix, options) =>
    withClient(options, async ({ ownership }) => {
      const page = async (pageToken: string) => {
        const request = { prefix, pageToken, stale: options.stale };
        return (await ownership[name](request, { timeoutMs: options.timeout })) as Page<Name>;
      };
      const all = await page("");
      while (all.nextPageToken) {
        const next = await page(all.nextPageToken);
        rowsOf(all).push(...rowsOf(next));
        all.nextPageToken = next.nextPageToken;
      }
      if (options.json) printJson<DescMessage>(OwnershipService.method[name].output, all);
      else printRows(rowsOf(all));
    });
}

export function printKeys(ownerships: Ownership[]): void {
  printTable(
    ["KEY", "HOME", "EPOCH"],
    ownerships.map(({ key, home, epoch }) => [key, home, epoch]),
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
