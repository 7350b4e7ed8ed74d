import { TransferLeadershipResponseSchema } from "@quorate/api/v1/membership";
import type { Command } from "commander";
import { type ChangeFlags, changeCommand, runChange } from "../roster/change.ts";

export function addLeaderCommand(parent: Command): void {
  changeCommand(parent.command("leader").description("move leadership").command("transfer"))
    .description("hand leadership to another voter")
    .argument("[name]", "the voter; by default, the healthy one that is furthest along")
    .action((name: string | undefined, flags: ChangeFlags) =>
      runChange(flags, {
        response: TransferLeadershipResponseSchema,
        send: ({ membership }, common, options) => membership.transferLeadership({ ...common, name }, options),
      }),
    );
}
