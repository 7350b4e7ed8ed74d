import { join } from "node:path";
import type { Command } from "commander";
import { print, UsageError } from "../shared/index.ts";

export function addInitCommand(parent: Command): void {
  parent
    .command("init")
    .description("create a CA, a certificate for each role and the first tokens; what exists is kept")
    .argument("<dir>", "where to write them")
    .action(async (directory: string) => {
      if (directory.trim() === "") throw new UsageError("the directory's name is empty");
      const { createCredentials } = await import("@quorate/runtime/credential-directory");
      const { createFirstTokens } = await import("@quorate/authority/tokens");
      const written = [...(await createCredentials(directory)), ...createFirstTokens(directory)];
      if (written.length === 0) return print(`${directory} is complete; nothing changed.`);
      print(
        ...written.map((path) => `wrote ${path}`),
        "",
        `Give each service only its own directory, and keep ${join(directory, "ca")} off the servers.`,
        `Call the cluster with --token-file ${join(directory, "admin.token")}.`,
      );
    });
}
