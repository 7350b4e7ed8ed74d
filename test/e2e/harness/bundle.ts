import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type RunningCommand, runCommand, type SpawnOptions } from "@quorate/cli/local";

// This file also runs bundled under node_modules/.cache, so its distance from the root varies.
function findRoot(directory: string): string {
  if (existsSync(join(directory, "pnpm-workspace.yaml"))) return directory;
  if (directory === dirname(directory)) throw new Error("the harness runs only inside a checkout");
  return findRoot(dirname(directory));
}

export const repositoryRoot = findRoot(dirname(fileURLToPath(import.meta.url)));

/** The quorate.mjs under test. The first call builds a private one, which child processes inherit. */
export function bundlePath(): string {
  if (process.env.QUORATE_BUNDLE) return process.env.QUORATE_BUNDLE;
  const cache = join(repositoryRoot, "node_modules/.cache");
  mkdirSync(cache, { recursive: true });
  const directory = mkdtempSync(join(cache, "bundle-"));
  process.on("exit", () => rmSync(directory, { recursive: true, force: true }));
  execFileSync(process.execPath, [join(repositoryRoot, "scripts/build.mjs"), directory], { stdio: "inherit" });
  process.env.QUORATE_BUNDLE = join(directory, "quorate.mjs");
  return process.env.QUORATE_BUNDLE;
}

/** Runs the CLI with no cluster behind it. */
export function quorate(args: string[], options: SpawnOptions = {}): RunningCommand {
  return runCommand(bundlePath(), args, options);
}
