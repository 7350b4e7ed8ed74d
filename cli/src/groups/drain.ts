import { setTimeout as sleep } from "node:timers/promises";
import { DrainWorkerResponseSchema, type Group } from "@quorate/api/v1/groups";
import type { OwnershipCalls } from "@quorate/client";
import type { Command } from "commander";
import { count } from "../roster/render-status.ts";
import {
  addMutationOptions,
  CliError,
  type MutationOptions,
  print,
  printJson,
  progress,
  withClient,
} from "../shared/index.ts";

const pollMs = 200;
const lastReadMs = 2000;

export function addDrainCommand(parent: Command): void {
  // With the default times, the partitions of a worker that has frozen take about 30 s to pass on.
  addMutationOptions(parent.command("drain <name> <member>"), "2m")
    .description("move all of a worker's partitions to the others, and wait until it has none")
    .option("--no-wait", "return as soon as the worker has been asked")
    .action((group: string, member: string, options: MutationOptions & { wait: boolean }) =>
      withClient(options, async ({ ownership }) => {
        const { idempotencyKey, timeout: timeoutMs, wait } = options;
        const deadline = performance.now() + timeoutMs;
        const response = await ownership.drainWorker({ group, member, idempotencyKey }, { timeoutMs });
        if (wait) {
          response.group = await awaitEmpty(ownership, group, member, deadline).catch((error) => {
            throw new CliError(`${member} is draining, but ${error.message}`, undefined, error.reason);
          });
        }
        if (options.json) printJson(DrainWorkerResponseSchema, response);
        else print(`${member} is ${wait ? "drained" : "draining"}, and gets no partitions until it is started again`);
      }),
    );
}

async function awaitEmpty(
  ownership: OwnershipCalls,
  name: string,
  member: string,
  deadline: number,
): Promise<Group | undefined> {
  for (let shown = 0; ; await sleep(pollMs)) {
    const timeoutMs = Math.max(deadline - performance.now(), lastReadMs);
    const { group, workers } = await ownership.getGroup({ group: name, pageSize: 1 }, { timeoutMs });
    // A namesake that has joined since is meant to have partitions.
    const leaving = workers.filter((each) => each.name === member && (each.draining || each.replaced));
    const owned = leaving.reduce((sum, each) => sum + each.owned, 0);
    if (owned === 0) {
      const taken = workers.some(({ assigned }) => assigned > 0);
      if (!taken) progress("warning: no worker is left to take the group's partitions");
      return group;
    }
    const left = count(owned, "partition");
    if (performance.now() >= deadline) throw new Error(`it still has ${left}: run this again to go on waiting`);
    if (owned !== shown) progress(`waiting for ${member} to give up ${left}`);
    shown = owned;
  }
}
