import { BootstrapResponseSchema } from "@quorate/api/v1/membership";
import { policyOf, type TypedPolicy } from "@quorate/policy/typed-policy";
import type { Command } from "commander";
import { type ChangeFlags, changeCommand, runChange } from "../roster/change.ts";
import { addPolicyFlags } from "../roster/policy-flags.ts";

export function addBootstrapCommand(parent: Command): void {
  changeCommand(addPolicyFlags(parent.command("bootstrap")))
    .description("found the cluster, unless it exists")
    .option("--new-cluster", "found one in place of a cluster that was lost, with higher epochs and a pause in leases")
    .action((flags: ChangeFlags & TypedPolicy & { newCluster?: boolean }) =>
      runChange(flags, {
        response: BootstrapResponseSchema,
        send: ({ membership }, common, options) =>
          membership.bootstrap({ ...common, policy: policyOf(flags), newCluster: flags.newCluster }, options),
      }),
    );
}
