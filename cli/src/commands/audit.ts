import { once } from "node:events";
import { toJson, toJsonString } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import {
  GetVotersResponseSchema,
  type ListRecordsResponse,
  ListRecordsResponseSchema,
  type Record,
  RecordSchema,
  VerifyChainResponseSchema,
} from "@quorate/api/v1/audit";
import type { Client } from "@quorate/client";
import { type Command, Option } from "commander";
import { addFilterOptions, filterOf, parseTime } from "../audit/filter.ts";
import { csvHeader, csvLine, describeVerdict, header, rowOf, timeOf } from "../audit/format.ts";
import { checkCluster, type PageOptions, pages } from "../audit/pages.ts";
import {
  addClientOptions,
  type ClientOptions,
  clean,
  exitStatus,
  parseInteger,
  print,
  printJson,
  progress,
  table,
  withClient,
} from "../shared/index.ts";

type Options = ClientOptions & PageOptions & { format?: "jsonl" | "csv" };

const verifyMs = 3_600_000;

export function addAuditCommand(parent: Command): void {
  const group = parent.command("audit").description("read and check the history of the roster");
  const search = (name: string): Command => addClientOptions(addFilterOptions(group.command(name)));
  const cluster = (): Option =>
    new Option("--cluster <id>", "read this cluster's history, which the sink has set aside");

  search("list")
    .description("print the records that match, oldest first")
    .addOption(cluster())
    .option("--limit <count>", "stop after this many", parseInteger(1))
    .option("--newest-first", "start from the newest")
    .action((options: Options) => withClient(options, (client) => (options.json ? listJson : list)(client, options)));

  search("follow")
    .description("print records as they arrive; with --json, one a line")
    .action((options: Options) => withClient(options, (client) => follow(client, options)));

  search("export")
    .description("write the records that match to standard output")
    .addOption(cluster())
    .addOption(new Option("--format <format>", "JSON Lines or CSV").choices(["jsonl", "csv"]).default("jsonl"))
    .action((options: Options) => withClient(options, (client) => exportRecords(client, options)));

  addClientOptions(group.command("verify"))
    .description("check the hash chain and compare its head with the cluster's; exits 1 if it is broken")
    .addOption(cluster())
    .action((options: Options) =>
      withClient(options, async ({ audit }) => {
        const verdict = await audit.verifyChain({ clusterId: options.cluster }, { timeoutMs: verifyMs });
        checkCluster(verdict, options);
        if (options.json) printJson(VerifyChainResponseSchema, verdict);
        else print(...describeVerdict(verdict));
        if (!verdict.intact) process.exitCode = exitStatus.failed;
      }),
    );

  addClientOptions(group.command("voters"))
    .description("say who voted at a given time")
    .argument("[time]", "a date, a time or an age, such as 2026-03-01T14:30:00Z or 2h; now by default", parseTime)
    .action((ms: number | undefined, options: Options) =>
      withClient(options, async ({ audit }) => {
        const response = await audit.getVoters({ time: ms === undefined ? undefined : timestampFromMs(ms) });
        const { voters, record } = response;
        if (options.json) return printJson(GetVotersResponseSchema, response);
        if (!record) return print("The cluster had not been founded yet.");
        const lost = record.lost ? ", later lost in a recovery" : "";
        print(`Voters: ${voters.join(", ")}`, `As of record ${record.sequence}, ${timeOf(record)}${lost}.`);
      }),
    );
}

/** Waits for a slow reader, so that a long history never piles up in memory. */
async function write(lines: string[], ending = "\n"): Promise<void> {
  if (!process.stdout.write(lines.map((line) => line + ending).join(""))) await once(process.stdout, "drain");
}

function jsonOf(record: Record): string {
  return clean(toJsonString(RecordSchema, record, { alwaysEmitImplicit: true }));
}

async function list(client: Client, options: Options): Promise<void> {
  let first = true;
  for await (const { records } of pages(client, options)) {
    if (first && records.length === 0) return progress("no records match");
    await write(table(header, records.map(rowOf)).slice(first ? 0 : 1));
    first = false;
  }
}

/** One ListRecordsResponse that holds every page. */
async function listJson(client: Client, options: Options): Promise<void> {
  let opening = '{\n  "records": [';
  let separator = "";
  let rest: string | undefined;
  for await (const page of pages(client, options)) {
    rest ??= fieldsAfterRecords(page);
    const items = page.records.map((record) => `\n    ${jsonOf(record)}`);
    await write([opening, items.length > 0 ? separator : "", items.join()], "");
    opening = "";
    if (items.length > 0) separator = ",";
  }
  await write([`\n  ],\n${rest}\n}`]);
}

function fieldsAfterRecords(first: ListRecordsResponse): string {
  const last = { ...first, records: [], nextPageToken: "" };
  return Object.entries(toJson(ListRecordsResponseSchema, last, { alwaysEmitImplicit: true }) ?? {})
    .filter(([name]) => name !== "records")
    .map(([name, value]) => `  "${name}": ${clean(JSON.stringify(value))}`)
    .join(",\n");
}

async function exportRecords(client: Client, options: Options): Promise<void> {
  let head = [csvHeader];
  for await (const { records } of pages(client, options)) {
    if (options.format === "csv") await write([...head, ...records.map(csvLine)], "\r\n");
    else await write(records.map(jsonOf));
    head = [];
  }
}

async function follow({ audit }: Client, options: Options): Promise<void> {
  let started = false;
  for await (const { records } of audit.followRecords({ filter: filterOf(options) })) {
    if (!started) progress("waiting for records");
    started = true;
    await write(options.json ? records.map(jsonOf) : table([], records.map(rowOf)));
  }
}
