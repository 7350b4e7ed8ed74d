import { create, equals } from "@bufbuild/protobuf";
import { type GetPolicyResponse, GetPolicyResponseSchema, SetPolicyResponseSchema } from "@quorate/api/v1/membership";
import { PolicySchema } from "@quorate/api/v1/roster";
import { policyOf, type TypedPolicy } from "@quorate/policy/typed-policy";
import type { Command } from "commander";
import { type ChangeFlags, changeCommand, runChange } from "../roster/change.ts";
import { addPolicyFlags, renderPolicy, renderPolicyChange } from "../roster/policy-flags.ts";
import { addClientOptions, type ClientOptions, print, printJson, UsageError, withClient } from "../shared/index.ts";

export function addPolicyCommand(parent: Command): void {
  const policy = parent.command("policy").description("read or change the rules for the roster");
  addClientOptions(policy.command("get")).description("show the policy").action(get);
  changeCommand(addPolicyFlags(policy.command("set")))
    .description("change the given settings")
    .action(set);
}

async function get(flags: ClientOptions): Promise<void> {
  const response = await withClient(flags, (client) => client.membership.getPolicy({}));
  if (flags.json) printJson(GetPolicyResponseSchema, response);
  else print(...renderPolicy(response.policy ?? create(PolicySchema)));
}

function set(flags: ChangeFlags & TypedPolicy): Promise<void> {
  const policy = policyOf(flags);
  if (equals(PolicySchema, policy, create(PolicySchema))) {
    throw new UsageError("give at least one setting, such as --target-voters 3");
  }
  let before: GetPolicyResponse | undefined;
  return runChange(flags, {
    response: SetPolicyResponseSchema,
    async send({ membership }, common, options) {
      // A token may be allowed to write and not to read.
      if (common.dryRun && !flags.json) before = await membership.getPolicy({}, options).catch(() => undefined);
      return membership.setPolicy({ ...common, policy }, options);
    },
    report({ effect }, lines) {
      const current = before?.rosterVersion === effect?.rosterVersion ? before?.policy : undefined;
      print(...lines, ...(current && !effect?.noChange ? ["", ...renderPolicyChange(current, policy)] : []));
    },
  });
}
