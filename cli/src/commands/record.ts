import { EventKind } from "@quorate/api/v1/ownership";
import {
  type DataRecord,
  DeleteRecordResponseSchema,
  GetRecordResponseSchema,
  PutRecordResponseSchema,
} from "@quorate/api/v1/records";
import { limits } from "@quorate/state";
import type { Command } from "commander";
import { addFenceOptions, type FenceOptions, fenceOf } from "../ownership/fence.ts";
import { addReadOptions, listAction, type ReadOptions } from "../ownership/shared.ts";
import { addValueArgument, requireValue, type ValueOptions } from "../ownership/value-input.ts";
import { addRawOption, printRaw, type RawOptions, showBriefly, showValue } from "../ownership/value-output.ts";
import { addWatchCommand } from "../ownership/watch.ts";
import {
  addMutationOptions,
  type MutationOptions,
  parseUint64,
  printJson,
  printTable,
  withClient,
} from "../shared/index.ts";

type WriteOptions = MutationOptions & FenceOptions & { ifVersion?: bigint };

export function addRecordCommand(parent: Command): void {
  const group = parent.command("record").description("store small named values, with writes that the cluster fences");
  const write = (usage: string): Command =>
    addFenceOptions(addMutationOptions(group.command(usage))).option(
      "--if-version <version>",
      "refuse unless the record is at this version; with 0, it must not exist",
      parseUint64,
    );

  addValueArgument(write("put <name>"))
    .description("write a record")
    .action(async (name: string, text: string | undefined, options: WriteOptions & ValueOptions) => {
      const { idempotencyKey, ifVersion: expectedVersion, timeout: timeoutMs } = options;
      const conditions = fenceOf(options);
      const value = await requireValue({ ...options, value: text }, limits.recordValueBytes);
      const response = await withClient(options, ({ ownership }) =>
        ownership.putRecord({ name, value, expectedVersion, conditions, idempotencyKey }, { timeoutMs }),
      );
      if (options.json) printJson(PutRecordResponseSchema, response);
      else printRecords([response.record]);
    });

  addRawOption(addReadOptions(group.command("get <name>")))
    .description("show a record's version and value")
    .action((name: string, options: ReadOptions & RawOptions) =>
      withClient(options, async ({ ownership }) => {
        const response = await ownership.getRecord({ name, stale: options.stale }, { timeoutMs: options.timeout });
        if (options.json) printJson(GetRecordResponseSchema, response);
        else if (options.raw) printRaw(response.record?.value ?? new Uint8Array());
        else printRecords([response.record], showValue);
      }),
    );

  write("delete <name>")
    .description("delete a record")
    .action(async (name: string, options: WriteOptions) => {
      const { idempotencyKey, ifVersion: expectedVersion, timeout: timeoutMs } = options;
      const conditions = fenceOf(options);
      const response = await withClient(options, ({ ownership }) =>
        ownership.deleteRecord({ name, expectedVersion, conditions, idempotencyKey }, { timeoutMs }),
      );
      if (options.json) printJson(DeleteRecordResponseSchema, response);
      else printRecords([response.record]);
    });

  addReadOptions(group.command("list [prefix]"))
    .description("list records in order, with the start of each value")
    .action(listAction("listRecords", (page) => page.records, printRecords));

  addWatchCommand(group, "a record", [EventKind.RECORD_PUT, EventKind.RECORD_DELETED]);
}

function printRecords(records: (DataRecord | undefined)[], show = showBriefly): void {
  printTable(
    ["RECORD", "VERSION", "VALUE"],
    records.filter((record) => record !== undefined).map(({ name, version, value }) => [name, version, show(value)]),
  );
}
