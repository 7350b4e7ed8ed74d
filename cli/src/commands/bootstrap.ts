import { BootstrapResponseSchema } from "@quorate/api/v1/membership";
import type { Command } from "commander";
import { type ChangeFlags, changeCommand, runChange } from "../roster/change.ts";
import { addPolicyFlags, type PolicyFlags, policyOf } from "../roster/policy-flags.ts";

export function addBootstrapCommand(parent: Command): void {
  changeCommand(addPolicyFlags(parent.command("bootstrap")))
    .description("found the cluster, unless it exists")
    .action((flags: ChangeFlags & PolicyFlags) =>
      runChange(flags, {
        response: BootstrapResponseSchema,
        send: (membership, common, options) => membership.bootstrap({ ...common, policy: policyOf(flags) }, options),
      }),
    );
}
