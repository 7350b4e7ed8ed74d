import { scopes } from "@quorate/authority/principal";
import type { Command, Option } from "commander";
import { type ChangeFlags, changeCommand } from "../roster/change.ts";
import { addClientOptions, type ClientOptions, serviceOption, UsageError } from "../shared/index.ts";
import { parseTimeout } from "../shared/options.ts";
import { credentialsOf, type GrantFlags, normalName, parseExpiry, parseScopes } from "../tokens/flags.ts";
import { createInCluster, listInCluster, revokeInCluster } from "../tokens/in-cluster.ts";
import { createInFile, listInFile, revokeInFile } from "../tokens/in-file.ts";

export function addTokenCommand(parent: Command): void {
  const token = parent.command("token").description("manage the tokens in the cluster, or in a principals file");

  const create = token
    .command("create")
    .description("create a token and print it, once")
    .argument("<name>", "the actor that audit records will name", normalName)
    .requiredOption("--scope <scope>", `${scopes.join(", ")}; repeat for several`, parseScopes)
    .option("--prefix <prefix>", "limit the ownership scopes to keys and leases that start with this")
    .option("--expires <when>", "a duration such as 12h or 90d, or a date such as 2030-01-31", parseExpiry)
    .addOption(credentialsOption());
  changeCommand(create).action((name: string, flags: GrantFlags & ChangeFlags, command: Command) => {
    const credentials = credentialsOf(command, ["json"]);
    checkPrefix(flags, credentials === undefined);
    return credentials === undefined ? createInCluster(name, flags) : createInFile(credentials, name, flags);
  });

  addClientOptions(token.command("list").addOption(credentialsOption()))
    .description("list the tokens' names and scopes")
    .option("--timeout <duration>", "how long to wait for a leader (default: 30s)", parseTimeout)
    .action((flags: ClientOptions & { timeout?: number }, command: Command) => {
      const credentials = credentialsOf(command);
      return credentials === undefined ? listInCluster(flags) : listInFile(credentials, flags);
    });

  changeCommand(token.command("revoke").addOption(credentialsOption()))
    .description("revoke a token, ending its open streams")
    .argument("<name>", "the token's name", normalName)
    .action((name: string, flags: ChangeFlags, command: Command) => {
      const credentials = credentialsOf(command, ["json"]);
      return credentials === undefined ? revokeInCluster(name, flags) : revokeInFile(credentials, name);
    });
}

function credentialsOption(): Option {
  return serviceOption("--credentials <dir>", "act on the principals file in DIR/authority, and not on the cluster");
}

function checkPrefix({ prefix, scope }: GrantFlags, inCluster: boolean): void {
  if (prefix === "") throw new UsageError("--prefix is empty: leave it out to cover every key");
  // An administrator with a prefix has to pass it on.
  if (prefix === undefined || (inCluster && scope.includes("administration:write"))) return;
  if (!scope.some((each) => each.startsWith("ownership:"))) {
    throw new UsageError("--prefix limits only ownership:read and ownership:write, and the token has neither");
  }
}
