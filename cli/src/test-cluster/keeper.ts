// Usage: node testing-keeper.mjs DIRECTORY. Makes a test cluster's directory with its credentials, says so on standard
// output, and deletes it when standard input ends. The kernel ends that, even if every writer is killed outright.
import { mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import { createFirstTokens } from "@quorate/authority/tokens";
import { createCredentials } from "@quorate/runtime/credential-directory";

const directory = process.argv[2] ?? "";

// Whoever signals a whole tree of processes ends the writers too.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
process.stdout.on("error", () => {});

try {
  mkdirSync(directory, { mode: 0o700 });
  process.on("exit", () => rmSync(directory, { recursive: true, force: true, maxRetries: 5 }));
  // The services are waiting for these, so they must appear all at once.
  const draft = join(directory, "draft");
  await createCredentials(draft);
  createFirstTokens(draft);
  renameSync(draft, join(directory, "credentials"));
  process.stdout.write("ready\n");
  await finished(process.stdin.resume());
} catch (error) {
  process.stderr.write((error as Error).message);
  process.exitCode = 1;
}
