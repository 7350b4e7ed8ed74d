import { isScope, type Scope, scopes } from "@quorate/authority/principal";
import { type Command, InvalidArgumentError } from "commander";
import { parseDuration, parseList, UsageError } from "../shared/index.ts";

export interface GrantFlags {
  scope: Scope[];
  prefix?: string;
  expires?: string;
}

const clusterOnly = ["url", "tokenFile", "caFile", "idempotencyKey", "timeout", "dryRun", "expectVersion"];

/**
 * The directory whose principals file the command is about, or nothing for the cluster. `--url` outranks
 * QUORATE_CREDENTIALS, which a service's container has set. No other flag of the cluster's form is passed over, or a dry
 * run would change the file.
 */
export function credentialsOf(command: Command, alsoClusterOnly: readonly string[] = []): string | undefined {
  const { credentials } = command.opts<{ credentials?: string }>();
  const typed = (name: string): boolean => command.getOptionValueSource(name) === "cli";
  if (credentials === undefined || (typed("url") && !typed("credentials"))) return undefined;
  const names = [...clusterOnly, ...alsoClusterOnly].filter(typed);
  const misplaced = command.options.find((option) => names.includes(option.attributeName()));
  if (!misplaced) return credentials;
  const cause = typed("credentials")
    ? "--credentials names a principals file: leave one of them out"
    : "QUORATE_CREDENTIALS names a principals file: unset it, or give --url";
  throw new UsageError(`${misplaced.long} is for the tokens in the cluster, and ${cause}`);
}

export function normalName(text: string): string {
  return text.trim().toLowerCase();
}

export function parseScopes(text: string, previous: Scope[] = []): Scope[] {
  const given = parseList(text);
  if (given.length > 0 && given.every(isScope)) return [...new Set([...previous, ...given])];
  throw new InvalidArgumentError(`The scopes are ${scopes.join(", ")}.`);
}

export function parseExpiry(text: string): string {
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
