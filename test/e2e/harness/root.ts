import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

// This file also runs bundled under node_modules/.cache, so its distance from the root varies.
function findRoot(directory: string): string {
  if (existsSync(join(directory, "pnpm-workspace.yaml"))) return directory;
  if (directory === dirname(directory)) throw new Error("the harness runs only inside a checkout");
  return findRoot(dirname(directory));
}

export const repositoryRoot = findRoot(dirname(fileURLToPath(import.meta.url)));
