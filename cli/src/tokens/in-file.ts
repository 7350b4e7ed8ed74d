import { print, printTable, progress } from "../shared/index.ts";
import type { GrantFlags } from "./flags.ts";
import { describeExpiry } from "./render.ts";

const sharingNote = "Every authority of the cluster needs this principals.json: share it, or copy it to the others.";

export async function createInFile(credentials: string, name: string, flags: GrantFlags): Promise<void> {
  const { createToken } = await import("@quorate/authority/tokens");
  print(await createToken(credentials, { name, scopes: flags.scope, prefix: flags.prefix, expires: flags.expires }));
  progress(`The token is shown only now. ${sharingNote}`);
}

export async function listInFile(credentials: string, { json }: { json?: boolean }): Promise<void> {
  const tokens = (await import("@quorate/authority/tokens")).listTokens(credentials);
  if (json) return print(...JSON.stringify({ tokens }, null, 2).split("\n"));
  printTable(
    ["NAME", "SCOPES", "PREFIX", "EXPIRES"],
    tokens.map((each) => [each.name, each.scopes.join(","), each.prefix ?? "", describeExpiry(each.expires)]),
  );
}

export async function revokeInFile(credentials: string, name: string): Promise<void> {
  await (await import("@quorate/authority/tokens")).revokeToken(credentials, name);
  print(`Revoked ${name}.`);
  progress(sharingNote);
}
