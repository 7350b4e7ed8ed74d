import { type TransactRequest, type TransactResponse, TransactResponseSchema } from "@quorate/api/v1/ownership";
import { decodeTextFile, maxTextFileBytes } from "@quorate/runtime/files";
import type { Command } from "commander";
import { parseTransaction } from "../ownership/transaction-file.ts";
import { addMutationOptions, type MutationOptions, print, printJson, printTable, withClient } from "../shared/index.ts";
import { inputName, readInput } from "../shared/input.ts";

const example = `
Example:
  {
    "conditions": [{ "lease": "job", "epoch": 41 }],
    "operations": [
      { "putRecord": { "name": "job/cursor", "text": "1200" } },
      { "release": { "name": "job", "epoch": 41 } }
    ]
  }`;

export function addTransactCommand(parent: Command): void {
  addMutationOptions(parent.command("transact"))
    .description("apply operations on keys, leases and records, all or none")
    .argument("<file>", "the conditions and operations in JSON, or - for standard input")
    .addHelpText("after", example)
    .action(async (path: string, options: MutationOptions, command: Command) => {
      const name = inputName(path);
      const request = parseTransaction(decodeTextFile(await readInput(path, maxTextFileBytes), name), name);
      // A key that was made up for this run must not displace the one that makes the file safe to send again.
      if (!request.idempotencyKey || command.getOptionValueSource("idempotencyKey") !== "default") {
        request.idempotencyKey = options.idempotencyKey;
      }
      const response = await withClient(options, ({ ownership }) =>
        ownership.transact(request, { timeoutMs: options.timeout }),
      );
      if (options.json) printJson(TransactResponseSchema, response);
      else printResults(request, response);
    });
}

function printResults({ operations }: TransactRequest, { results }: TransactResponse): void {
  const rows = results.map(({ ownership, lease, record }, at) => [
    operations[at]?.kind.case ?? "",
    ownership?.key ?? lease?.name ?? record?.name ?? "",
    ownership?.epoch ?? lease?.epoch ?? record?.version ?? "",
    ownership?.home ?? lease?.holder ?? "",
  ]);
  if (rows.length === 0) print("the conditions hold");
  else printTable(["OPERATION", "NAME", "EPOCH/VERSION", "HOME/HOLDER"], rows);
}
