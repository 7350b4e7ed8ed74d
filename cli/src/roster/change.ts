import { setTimeout as sleep } from "node:timers/promises";
import type { DescMessage, MessageShape } from "@bufbuild/protobuf";
import { type Effect, Outcome, type PlannedStep, type Receipt } from "@quorate/api/v1/membership";
import { Health, Role } from "@quorate/api/v1/roster";
import type { CallOptions, Client } from "@quorate/client";
import type { Command } from "commander";
import {
  addMutationOptions,
  type MutationOptions,
  parseUint64,
  print,
  printJson,
  progress,
  table,
  withClient,
} from "../shared/index.ts";
import { count, words } from "./render-status.ts";

export interface ChangeFlags extends MutationOptions {
  dryRun?: boolean;
  expectVersion?: bigint;
}

interface Answer {
  receipt?: Receipt | undefined;
  effect?: Effect | undefined;
}

/** The request fields that every change has. */
interface Common {
  idempotencyKey: string;
  dryRun: boolean;
  expectedVersion: bigint | undefined;
}

interface Change<Response extends DescMessage> {
  response: Response;
  send(client: Client, common: Common, options: CallOptions): Promise<MessageShape<Response> & Answer>;
  /** The members whose catch-up the change waits for. */
  learners?: string[];
  /** It cannot change the voters, so they are not shown. */
  keepsRoster?: boolean;
  /** Takes the lines that would have been printed. */
  report?(answer: MessageShape<Response>, lines: string[]): void;
}

const pollMs = 400;

/** Adds the flags that every change of roster or policy has. */
export function changeCommand(command: Command, timeout?: string): Command {
  return addMutationOptions(command, timeout)
    .option("--dry-run", "show the effect or the refusal, and change nothing")
    .option("--expect-version <version>", "refuse unless the roster is at this version", parseUint64);
}

/** Sends a change, and prints its receipt or, for a dry run, its effect. */
export function runChange<Response extends DescMessage>(flags: ChangeFlags, change: Change<Response>): Promise<void> {
  const { idempotencyKey, dryRun = false, expectVersion: expectedVersion, timeout: timeoutMs } = flags;
  return withClient(flags, async (client) => {
    const done = new AbortController();
    // A token may be allowed to write and not to read, so progress is a courtesy that can fail.
    if (change.learners && !dryRun) showCatchUp(client, change.learners, done.signal).catch(() => {});
    // Interrupting the call rather than the process tells the user whether it may have committed, and its key.
    const interrupt = (): void => done.abort();
    process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
    const answer = await change
      .send(client, { idempotencyKey, dryRun, expectedVersion }, { timeoutMs, signal: done.signal })
      .finally(interrupt);

    if (flags.json) return printJson(change.response, answer);
    const { receipt, effect } = answer;
    const rows = change.keepsRoster ? [] : rosterRows(answer);
    if (receipt) rows.push(["trace", receipt.traceId]);
    const lines = [
      receipt ? describeReceipt(receipt) : describeDryRun(effect),
      ...table([], rows).map((line) => `  ${line}`),
      ...(effect?.steps.length ? ["", ...stepRows(effect.steps)] : []),
      ...(effect?.warnings ?? []).map((warning) => `warning: ${warning}`),
    ];
    if (change.report) change.report(answer, lines);
    else print(...lines);
  });
}

async function showCatchUp(client: Client, learners: string[], signal: AbortSignal): Promise<void> {
  const shown = new Map(learners.map((name) => [name.trim().toLowerCase(), ""]));
  for (;;) {
    await sleep(pollMs, undefined, { signal });
    const { members } = await client.membership.getStatus({}, { signal });
    for (const { name, role, health, lag } of members) {
      if (!shown.has(name) || role !== Role.LEARNER || health === Health.HEALTHY) continue;
      const line = `waiting for ${name}: ${words(Health[health])}, ${count(lag, "entry", "entries")} behind`;
      if (line !== shown.get(name) && !signal.aborted) progress(line);
      shown.set(name, line);
    }
  }
}

function stepRows(steps: readonly PlannedStep[]): string[] {
  return steps.flatMap(({ changes, voters, failureTolerance }, at) => [
    `Step ${at + 1} leaves the voters ${voters.join(", ")}, with failure tolerance ${failureTolerance}`,
    ...changes.map((change) => `  ${change}`),
  ]);
}

function describeReceipt(receipt: Receipt): string {
  const outcome = receipt.outcome === Outcome.NO_CHANGE ? "No change" : "Committed";
  return `${outcome}: roster version ${receipt.rosterVersion}, term ${receipt.term}, index ${receipt.index}`;
}

function describeDryRun(effect: Effect | undefined): string {
  if (!effect) return "Dry run: it would be accepted";
  const verdict = effect.noChange ? "would change nothing" : "would be accepted";
  return `Dry run: it ${verdict} at roster version ${effect.rosterVersion}`;
}

function rosterRows({ receipt, effect }: Answer): string[][] {
  const voters = receipt ?? effect;
  if (!voters) return [];
  const arrow = (from: string, to: string): string => (from === to ? to : `${from} -> ${to}`);
  const rows = [["voters", arrow(voters.oldVoters.join(", ") || "none", voters.newVoters.join(", "))]];
  if (effect?.successor) rows.push(["new leader", effect.successor]);
  if (effect?.newClusterVersion) rows.push(["new cluster version", `${effect.newClusterVersion}`]);
  if (effect) rows.push(["failure tolerance", arrow(`${effect.oldFailureTolerance}`, `${effect.newFailureTolerance}`)]);
  return rows;
}
