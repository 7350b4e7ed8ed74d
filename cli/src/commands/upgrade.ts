import { FinishUpgradeResponseSchema } from "@quorate/api/v1/membership";
import type { Command } from "commander";
import { type ChangeFlags, changeCommand, runChange } from "../roster/change.ts";

export function addUpgradeCommand(parent: Command): void {
  changeCommand(parent.command("upgrade").description("move the cluster to a new version").command("finish"))
    .description("raise the cluster version, once every service runs the new software; there is no way back")
    .action((flags: ChangeFlags) =>
      runChange(flags, {
        response: FinishUpgradeResponseSchema,
        send: ({ membership }, common, options) => membership.finishUpgrade(common, options),
      }),
    );
}
