import {
  AdvanceKeyResponseSchema,
  AssignKeyResponseSchema,
  CheckKeyResponseSchema,
  ForgetKeyResponseSchema,
  GetKeyResponseSchema,
  TransferKeyResponseSchema,
} from "@quorate/api/v1/ownership";
import type { Command } from "commander";
import {
  addCheckOptions,
  addReadOptions,
  listAction,
  printCheck,
  printKeys,
  printOne,
  type ReadOptions,
} from "../ownership/shared.ts";
import { addWatchCommand } from "../ownership/watch.ts";
import { addMutationOptions, type MutationOptions, parseUint64, progress, withClient } from "../shared/index.ts";

type Options = MutationOptions & { expectEpoch?: bigint };

export function addKeyCommand(parent: Command): void {
  const group = parent.command("key").description("decide and read which member is home to a key");
  const mutation = (usage: string): Command => addMutationOptions(group.command(usage));
  const guarded = (usage: string): Command =>
    mutation(usage).option("--expect-epoch <epoch>", "refuse unless this is the key's epoch", parseUint64);

  mutation("assign <key> <home>")
    .description("give a key a home, or learn the home that it already has")
    .action((key: string, home: string, options: Options) =>
      withClient(options, async ({ ownership }) => {
        const { idempotencyKey, timeout: timeoutMs } = options;
        const response = await ownership.assignKey({ key, home, idempotencyKey }, { timeoutMs });
        if (!response.created) progress("the key already had a home");
        printOne(AssignKeyResponseSchema, response, options);
      }),
    );

  guarded("transfer <key> <home>")
    .description("move a key to another home, with a new epoch")
    .action((key: string, home: string, options: Options) =>
      withClient(options, async ({ ownership }) => {
        const { idempotencyKey, expectEpoch: expectedEpoch, timeout: timeoutMs } = options;
        const response = await ownership.transferKey({ key, home, expectedEpoch, idempotencyKey }, { timeoutMs });
        printOne(TransferKeyResponseSchema, response, options);
      }),
    );

  guarded("advance <key>")
    .description("give a key a new epoch at the same home")
    .action((key: string, options: Options) =>
      withClient(options, async ({ ownership }) => {
        const { idempotencyKey, expectEpoch: expectedEpoch, timeout: timeoutMs } = options;
        const response = await ownership.advanceKey({ key, expectedEpoch, idempotencyKey }, { timeoutMs });
        printOne(AdvanceKeyResponseSchema, response, options);
      }),
    );

  guarded("forget <key>")
    .description("drop a key")
    .action((key: string, options: Options) =>
      withClient(options, async ({ ownership }) => {
        const { idempotencyKey, expectEpoch: expectedEpoch, timeout: timeoutMs } = options;
        const response = await ownership.forgetKey({ key, expectedEpoch, idempotencyKey }, { timeoutMs });
        printOne(ForgetKeyResponseSchema, response, options);
      }),
    );

  addReadOptions(group.command("get <key>"))
    .description("show a key's home and epoch")
    .action((key: string, options: ReadOptions) =>
      withClient(options, async ({ ownership }) => {
        const response = await ownership.getKey({ key, stale: options.stale }, { timeoutMs: options.timeout });
        printOne(GetKeyResponseSchema, response, options);
      }),
    );

  addCheckOptions(group.command("check <key>"))
    .description("say whether an epoch is the key's current one, and exit 1 if not")
    .action((key: string, epoch: bigint, options: ReadOptions) =>
      withClient(options, async ({ ownership }) => {
        const response = await ownership.checkKey({ key, epoch }, { timeoutMs: options.timeout });
        printCheck(CheckKeyResponseSchema, response, options);
      }),
    );

  addReadOptions(group.command("list [prefix]"))
    .description("list keys in order")
    .action(listAction("listKeys", (page) => page.ownerships, printKeys));

  addWatchCommand(group, "a key or of a lease's holder");
}
