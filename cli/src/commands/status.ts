import { setTimeout as sleep } from "node:timers/promises";
import { type GetStatusResponse, GetStatusResponseSchema } from "@quorate/api/v1/membership";
import type { Client } from "@quorate/client";
import { QuorateError } from "@quorate/client/errors";
import { type Command, Option } from "commander";
import { renderStatus } from "../roster/render-status.ts";
import { unsettled } from "../roster/unsettled.ts";
import {
  addClientOptions,
  CliError,
  type ClientOptions,
  formatDuration,
  print,
  printJson,
  printJsonLine,
  progress,
  withClient,
} from "../shared/index.ts";
import { parseTimeout } from "../shared/options.ts";

interface Flags extends ClientOptions {
  watch?: boolean;
  waitHealthy?: boolean;
  timeout: number;
}

const pollMs = 200;
// An authority takes up to 2 s to say that there is no quorum.
const attemptMs = 5000;

export function addStatusCommand(parent: Command): void {
  const command = parent
    .command("status")
    .description("show the roster, its health, and how many failures it tolerates")
    .addOption(new Option("--watch", "show it again after every change").conflicts("waitHealthy"))
    .option("--wait-healthy", "first wait until every member is healthy and no promotion is due")
    .addOption(new Option("--timeout <duration>", "how long to wait").argParser(parseTimeout).default(30_000, "30s"));
  addClientOptions(command).action((flags: Flags) => withClient(flags, (client) => run(client, flags)));
}

async function run(client: Client, flags: Flags): Promise<void> {
  if (flags.watch) return watch(client, flags);
  const status = flags.waitHealthy
    ? await waitHealthy(client, flags.timeout)
    : await client.membership.getStatus({}, { timeoutMs: flags.timeout });
  if (flags.json) printJson(GetStatusResponseSchema, status);
  else print(...renderStatus(status));
}

async function watch(client: Client, { json }: Flags): Promise<void> {
  const stop = new AbortController();
  process.once("SIGINT", () => stop.abort());
  for await (const { status } of client.membership.watchStatus({}, { signal: stop.signal })) {
    if (!status) continue;
    if (json) printJsonLine(GetStatusResponseSchema, status);
    else print(`--- ${new Date().toISOString()}`, ...renderStatus(status), "");
  }
}

/** Also waits for an authority that is still starting, and for the bootstrap. */
async function waitHealthy(client: Client, timeoutMs: number): Promise<GetStatusResponse> {
  const deadline = performance.now() + timeoutMs;
  for (let shown = ""; ; await sleep(pollMs)) {
    let obstacle: string | undefined;
    try {
      const status = await client.membership.getStatus({}, { timeoutMs: Math.min(timeoutMs, attemptMs) });
      obstacle = unsettled(status);
      if (obstacle === undefined) return status;
    } catch (error) {
      if (!(error instanceof QuorateError) || !(error.retryable || error.reason === "NOT_BOOTSTRAPPED")) throw error;
      obstacle = error.message;
    }
    if (performance.now() >= deadline)
      throw new CliError(`not healthy after ${formatDuration(timeoutMs)}: ${obstacle}`);
    if (obstacle !== shown) progress(`waiting: ${obstacle}`);
    shown = obstacle;
  }
}
