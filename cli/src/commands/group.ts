import { DeleteGroupResponseSchema, GrowGroupResponseSchema } from "@quorate/api/v1/groups";
import { limits } from "@quorate/state";
import type { Command } from "commander";
import { addDrainCommand } from "../groups/drain.ts";
import { printGroups } from "../groups/render.ts";
import { addRunCommand } from "../groups/run.ts";
import { addSaveCommand } from "../groups/save.ts";
import { addShowCommand } from "../groups/show.ts";
import { addTimeout, listAction } from "../ownership/shared.ts";
import { addMutationOptions, type MutationOptions, parseInteger, printJson, withClient } from "../shared/index.ts";

export function addGroupCommand(parent: Command): void {
  const commands = parent.command("group").description("share numbered partitions out among workers");
  const mutation = (usage: string): Command => addMutationOptions(commands.command(usage));

  addRunCommand(commands);
  addSaveCommand(commands);

  addTimeout(commands.command("list [prefix]"))
    .description("list groups in order")
    .action(listAction("listGroups", (page) => page.groups, printGroups));

  addShowCommand(commands);
  addDrainCommand(commands);

  mutation("grow <name>")
    .description("add partitions; workers that start afterwards must ask for the new number")
    .argument("<partitions>", "how many the group then has", parseInteger(1, limits.partitions))
    .action((group: string, partitions: number, options: MutationOptions) =>
      withClient(options, async ({ ownership }) => {
        const { idempotencyKey, timeout: timeoutMs } = options;
        const response = await ownership.growGroup({ group, partitions, idempotencyKey }, { timeoutMs });
        if (options.json) printJson(GrowGroupResponseSchema, response);
        else printGroups([response.group]);
      }),
    );

  mutation("delete <name>")
    .description("delete a group that has no workers, with its checkpoints")
    .action((group: string, options: MutationOptions) =>
      withClient(options, async ({ ownership }) => {
        const { idempotencyKey, timeout: timeoutMs } = options;
        const response = await ownership.deleteGroup({ group, idempotencyKey }, { timeoutMs });
        if (options.json) printJson(DeleteGroupResponseSchema, response);
        else printGroups([response.group]);
      }),
    );
}
