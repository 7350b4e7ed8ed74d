import { durationFromMs } from "@bufbuild/protobuf/wkt";
import {
  AcquireLeaseResponseSchema,
  CheckLeaseResponseSchema,
  GetLeaseResponseSchema,
  ReleaseLeaseResponseSchema,
  RenewLeaseResponseSchema,
  ResumeLeasesResponseSchema,
  SetLeaseValueResponseSchema,
} from "@quorate/api/v1/ownership";
import { limits } from "@quorate/state";
import type { Command } from "commander";
import { addObserveCommand } from "../ownership/lease-observe.ts";
import { addRevokeCommand } from "../ownership/lease-revoke.ts";
import { addRunCommand } from "../ownership/lease-run.ts";
import { printLeaseDetails, printLeaseList } from "../ownership/render-leases.ts";
import {
  addCheckOptions,
  addLimitOption,
  addReadOptions,
  listAction,
  printCheck,
  printOne,
  type ReadOptions,
} from "../ownership/shared.ts";
import {
  addValueArgument,
  addValueOptions,
  readValue,
  requireValue,
  type ValueOptions,
} from "../ownership/value-input.ts";
import { addRawOption, printRaw, type RawOptions } from "../ownership/value-output.ts";
import { addWatchCommand } from "../ownership/watch.ts";
import {
  addMutationOptions,
  type MutationOptions,
  parseDuration,
  parseUint64,
  print,
  printJson,
  progress,
  withClient,
} from "../shared/index.ts";

type AcquireOptions = MutationOptions & ValueOptions & { holder: string; ttl: number; wait?: boolean; limit?: number };

export function addLeaseCommand(parent: Command): void {
  const group = parent.command("lease").description("give a name to one holder at a time, with a fencing epoch");
  const mutation = (usage: string): Command => addMutationOptions(group.command(usage));
  const held = (usage: string): Command =>
    mutation(usage).argument("<epoch>", "the epoch under which it is held", parseUint64);

  addRunCommand(group);

  addValueOptions(addLimitOption(mutation("acquire <name>")))
    .description("take a lease")
    .requiredOption("--holder <holder>", "who is asking")
    .requiredOption("--ttl <duration>", "how long the lease lasts without a renewal", parseDuration)
    .option("--wait", "wait in line until --timeout")
    .action((name: string, options: AcquireOptions) =>
      withClient(options, async ({ ownership }) => {
        const { holder, wait, limit, idempotencyKey, timeout: timeoutMs } = options;
        const ttl = durationFromMs(options.ttl);
        const value = await readValue(options, limits.leaseValueBytes);
        const request = { name, holder, ttl, wait, limit, value, idempotencyKey };
        const response = await ownership.acquireLease(request, { timeoutMs });
        if (response.waited) progress("granted after a wait: renew once before starting work");
        printOne(AcquireLeaseResponseSchema, response, options);
      }),
    );

  held("renew <name>")
    .description("give a lease its full time again")
    .action((name: string, epoch: bigint, options: MutationOptions) =>
      withClient(options, async ({ ownership }) => {
        const { idempotencyKey, timeout: timeoutMs } = options;
        const response = await ownership.renewLease({ name, epoch, idempotencyKey }, { timeoutMs });
        printOne(RenewLeaseResponseSchema, response, options);
      }),
    );

  held("release <name>")
    .description("end a lease, and grant it to the first in line")
    .action((name: string, epoch: bigint, options: MutationOptions) =>
      withClient(options, async ({ ownership }) => {
        const { idempotencyKey, timeout: timeoutMs } = options;
        const response = await ownership.releaseLease({ name, epoch, idempotencyKey }, { timeoutMs });
        printOne(ReleaseLeaseResponseSchema, response, options);
      }),
    );

  addValueArgument(held("set <name>"))
    .description("replace a lease's value")
    .action((name: string, epoch: bigint, text: string | undefined, options: MutationOptions & ValueOptions) =>
      withClient(options, async ({ ownership }) => {
        const { idempotencyKey, timeout: timeoutMs } = options;
        const value = await requireValue({ ...options, value: text }, limits.leaseValueBytes);
        const response = await ownership.setLeaseValue({ name, epoch, value, idempotencyKey }, { timeoutMs });
        printOne(SetLeaseValueResponseSchema, response, options);
      }),
    );

  addRawOption(addReadOptions(group.command("get <name>")))
    .description("show who holds a lease or its permits, the time left, the value and who waits")
    .action((name: string, options: ReadOptions & RawOptions) =>
      withClient(options, async ({ ownership }) => {
        const response = await ownership.getLease({ name, stale: options.stale }, { timeoutMs: options.timeout });
        if (options.json) printJson(GetLeaseResponseSchema, response);
        else if (options.raw) printRaw(response.lease?.value ?? new Uint8Array());
        else printLeaseDetails(response);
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
    .action(listAction("listLeases", (page) => page.leases, printLeaseList));

  addWatchCommand(group, "a key or of a lease's holder");
  addObserveCommand(group);
  addRevokeCommand(group);

  mutation("resume")
    .description("grant leases again after a recovery, once no earlier holder can still be running")
    .action((options: MutationOptions) =>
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
