import { isScope, type Scope, scopes } from "@quorate/authority/principal";
import { type Command, InvalidArgumentError, type Option } from "commander";
import { parseDuration, parseList, print, printTable, progress, serviceOption, UsageError } from "../shared/index.ts";

interface TokenOptions {
  credentials: string;
  json?: boolean;
}

interface CreateOptions extends TokenOptions {
  scope: Scope[];
  prefix?: string;
  expires?: string;
}

const sharingNote = "Every authority of the cluster needs this principals.json: share it, or copy it to the others.";

export function addTokenCommand(parent: Command): void {
  const token = parent.command("token").description("manage the tokens in an authority's principals file");

  token
    .command("create")
    .description("create a token and print it, once")
    .argument("<name>", "the actor that audit records will name", normalName)
    .requiredOption("--scope <scope>", `${scopes.join(", ")}; repeat for several`, parseScopes)
    .option("--prefix <prefix>", "limit the ownership scopes to keys and leases that start with this")
    .option("--expires <when>", "a duration such as 12h or 90d, or a date such as 2030-01-31", parseExpiry)
    .addOption(credentialsOption())
    .action(async (name: string, { credentials, scope, prefix, expires }: CreateOptions) => {
      if (prefix === "") throw new UsageError("--prefix is empty: leave it out to cover every key");
      if (prefix !== undefined && !scope.some((each) => each.startsWith("ownership:"))) {
        throw new UsageError("--prefix limits only ownership:read and ownership:write, and the token has neither");
      }
      const { createToken } = await import("@quorate/authority/tokens");
      print(await createToken(credentials, { name, scopes: scope, prefix, expires }));
      progress(`The token is shown only now. ${sharingNote}`);
    });

  token
    .command("list")
    .description("list the tokens' names and scopes")
    .addOption(credentialsOption())
    .option("--json", "print JSON")
    .action(async ({ credentials, json }: TokenOptions) => {
      const tokens = (await import("@quorate/authority/tokens")).listTokens(credentials);
      if (json) return print(...JSON.stringify({ tokens }, null, 2).split("\n"));
      printTable(
        ["NAME", "SCOPES", "PREFIX", "EXPIRES"],
        tokens.map((each) => [each.name, each.scopes.join(","), each.prefix ?? "", describeExpiry(each.expires)]),
      );
    });

  token
    .command("revoke")
    .description("revoke a token, ending its open streams")
    .argument("<name>", "the token's name", normalName)
    .addOption(credentialsOption())
    .action(async (name: string, { credentials }: TokenOptions) => {
      await (await import("@quorate/authority/tokens")).revokeToken(credentials, name);
      print(`Revoked ${name}.`);
      progress(sharingNote);
    });
}

function credentialsOption(): Option {
  return serviceOption("--credentials <dir>", "the authority's directory, DIR/authority").makeOptionMandatory();
}

function normalName(text: string): string {
  return text.trim().toLowerCase();
}

function parseScopes(text: string, previous: Scope[] = []): Scope[] {
  const given = parseList(text);
  if (given.length > 0 && given.every(isScope)) return [...new Set([...previous, ...given])];
  throw new InvalidArgumentError(`The scopes are ${scopes.join(", ")}.`);
}

function parseExpiry(text: string): string {
  const time = timeOf(text.trim());
  if (time > Date.now()) return new Date(time).toISOString();
  throw new InvalidArgumentError("Give a time in the future, such as 90d, 2030-01-31 or 2030-01-31T12:00:00Z.");
}

function timeOf(text: string): number {
  if (/^\d{4}-/.test(text)) {
    // Date.parse takes 31 February as March, and a time with no offset as local.
    const day = /^([\d-]{10})(T.+(Z|[+-]\d\d:\d\d))?$/.exec(text)?.[1] ?? "";
    return new Date(day).toJSON()?.startsWith(day) ? Date.parse(text) : Number.NaN;
  }
  // Durations elsewhere feed timers, and so stop at 24 days.
  const days = /^(\d{1,4})d$/.exec(text)?.[1];
  return Date.now() + (days ? Number(days) * parseDuration("1d") : parseDuration(text));
}

function describeExpiry(expires: string | undefined): string {
  if (expires === undefined) return "never";
  return Date.parse(expires) > Date.now() ? expires : `${expires} (expired)`;
}
