import { timestampDate, timestampFromDate } from "@bufbuild/protobuf/wkt";
import { CreateTokenResponseSchema, ListTokensResponseSchema, RevokeTokenResponseSchema } from "@quorate/api/v1/tokens";
import { type ChangeFlags, runChange } from "../roster/change.ts";
import { type ClientOptions, print, printJson, printTable, progress, withClient } from "../shared/index.ts";
import type { GrantFlags } from "./flags.ts";
import { describeExpiry } from "./render.ts";

export function createInCluster(name: string, flags: GrantFlags & ChangeFlags): Promise<void> {
  const { scope: scopes, prefix } = flags;
  const expires = flags.expires === undefined ? undefined : timestampFromDate(new Date(flags.expires));
  return runChange(flags, {
    response: CreateTokenResponseSchema,
    send: ({ tokens }, common, options) => tokens.createToken({ ...common, name, scopes, prefix, expires }, options),
    keepsRoster: true,
    // Standard output takes the token alone, so that it can be redirected to a file.
    report({ token }, lines) {
      for (const line of lines) progress(line);
      if (!token) return;
      print(token);
      progress("The token is shown only now.");
    },
  });
}

export function listInCluster(flags: ClientOptions & { timeout?: number }): Promise<void> {
  return withClient(flags, async (client) => {
    const listed = await client.tokens.listTokens({}, { timeoutMs: flags.timeout });
    if (flags.json) return printJson(ListTokensResponseSchema, listed);
    const rows = listed.tokens.map(({ name, scopes, prefix, expires, creator }) => {
      return [name, scopes.join(","), prefix, describeExpiry(expires && timestampDate(expires).toISOString()), creator];
    });
    printTable(["NAME", "SCOPES", "PREFIX", "EXPIRES", "CREATOR"], rows);
  });
}

export function revokeInCluster(name: string, flags: ChangeFlags): Promise<void> {
  return runChange(flags, {
    response: RevokeTokenResponseSchema,
    send: ({ tokens }, common, options) => tokens.revokeToken({ ...common, name }, options),
    keepsRoster: true,
  });
}
