import { durationFromMs } from "@bufbuild/protobuf/wkt";
import {
  AcquireLeaseResponseSchema,
  CheckLeaseResponseSchema,
  GetLeaseResponseSchema,
  ListLeasesResponseSchema,
  ReleaseLeaseResponseSchema,
  RenewLeaseResponseSchema,
  ResumeLeasesResponseSchema,
} from "@quorate/api/v1/ownership";
import type { Command } from "commander";
import { addRunCommand } from "../ownership/run.ts";
import {
  addCheckOptions,
  addReadOptions,
  addWatchCommand,
  allPages,
  printCheck,
  printLeases,
  printOne,
  type ReadOptions,
} from "../ownership/shared.ts";
import {
  addClientOptions,
  addMutationOptions,
  type ClientOptions,
  type MutationOptions,
  parseDuration,
  parseUint64,
  print,
  printJson,
  progress,
  withClient,
} from "../shared/index.ts";

type Options = ClientOptions & MutationOptions;

export function addLeaseCommand(parent: Command): void {
  const group = parent.command("lease").description("give a name to one holder at a time, with a fencing epoch");
  const mutation = (usage: string): Command => addMutationOptions(addClientOptions(group.command(usage)));

  addRunCommand(group);

  mutation("acquire <name>")
    .description("take a lease")
    .requiredOption("--holder <holder>", "who is asking")
    .requiredOption("--ttl <duration>", "how long the lease lasts without a renewal", parseDuration)
    .option("--wait", "wait in line until --timeout")
    .action((name: string, options: Options & { holder: string; ttl: number; wait?: boolean }) =>
      withClient(options, async ({ ownership }) => {
        const { holder, wait, idempotencyKey, timeout: timeoutMs } = options;
        const ttl = durationFromMs(options.ttl);
        const response = await ownership.acquireLease({ name, holder, ttl, wait, idempotencyKey }, { timeoutMs });
        if (response.waited) progress("granted after a wait: renew once before starting work");
        printOne(AcquireLeaseResponseSchema, response, options);
      }),
    );

  mutation("renew <name>")
    .description("give a lease its full time again")
    .argument("<epoch>", "the epoch under which it is held", parseUint64)
    .action((name: string, epoch: bigint, options: Options) =>
      withClient(options, async ({ ownership }) => {
        const { idempotencyKey, timeout: timeoutMs } = options;
        printOne(
          RenewLeaseResponseSchema,
          await ownership.renewLease({ name, epoch, idempotencyKey }, { timeoutMs }),
          options,
        );
      }),
    );

  mutation("release <name>")
    .description("end a lease, and grant it to the first in line")
    .argument("<epoch>", "the epoch under which it is held", parseUint64)
    .action((name: string, epoch: bigint, options: Options) =>
      withClient(options, async ({ ownership }) => {
        const { idempotencyKey, timeout: timeoutMs } = options;
        printOne(
          ReleaseLeaseResponseSchema,
          await ownership.releaseLease({ name, epoch, idempotencyKey }, { timeoutMs }),
          options,
        );
      }),
    );

  addReadOptions(group.command("get <name>"))
    .description("show who holds a lease")
    .action((name: string, options: ReadOptions) =>
      withClient(options, async ({ ownership }) => {
        const response = await ownership.getLease({ name, stale: options.stale }, { timeoutMs: options.timeout });
        printOne(GetLeaseResponseSchema, response, options);
      }),
    );

  addCheckOptions(group.command("check <name>"))
    .description("say whether an epoch is the lease's current one, and exit 1 if not")
    .action((name: string, epoch: bigint, options: ReadOptions) =>
      withClient(options, async ({ ownership }) => {
        const response = await ownership.checkLease({ name, epoch }, { timeoutMs: options.timeout });
        printCheck(CheckLeaseResponseSchema, response, options);
      }),
    );

  addReadOptions(group.command("list [prefix]"))
    .description("list held leases in order")
    .action((prefix: string | undefined, options: ReadOptions) =>
      withClient(options, async ({ ownership }) => {
        const page = (pageToken: string) =>
          ownership.listLeases({ prefix, pageToken, stale: options.stale }, { timeoutMs: options.timeout });
        const all = await allPages(page, ({ leases }) => leases);
        if (options.json) printJson(ListLeasesResponseSchema, all);
        else printLeases(all.leases);
      }),
    );

  addWatchCommand(group);

  mutation("resume")
    .description("grant leases again after a recovery, once no earlier holder can still be running")
    .action((options: Options) =>
      withClient(options, async ({ ownership }) => {
        const response = await ownership.resumeLeases(
          { idempotencyKey: options.idempotencyKey },
          { timeoutMs: options.timeout },
        );
        if (options.json) printJson(ResumeLeasesResponseSchema, response);
        else print(response.resumed ? "leases are granted again" : "leases were not paused");
      }),
    );
}
