import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type RunningCommand, runCommand, type SpawnOptions } from "@quorate/cli/local";
import { repositoryRoot } from "./root.ts";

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
