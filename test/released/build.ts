import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { repositoryRoot } from "../e2e/harness/root.ts";

/** Quorate 0.1, which is cluster version 1. */
export const releasedCommit = "b7d4538";

export interface Release {
  /** The commit's files, with its own dependencies installed. */
  readonly source: string;
  /** Its quorate.mjs and its sdk.mjs. */
  readonly program: string;
  readonly sdk: string;
}

/** Builds the released commit from the git history, with its own lockfile and build script, once a checkout. */
export function buildRelease(): Release {
  const cache = join(repositoryRoot, "node_modules/.cache");
  const directory = join(cache, `released-${releasedCommit}`);
  if (!existsSync(directory)) {
    mkdirSync(cache, { recursive: true });
    const partial = mkdtempSync(`${directory}-`);
    try {
      buildInto(partial);
      renameSync(partial, directory);
    } catch (error) {
      rmSync(partial, { recursive: true, force: true });
      // Another process may have finished the same build first.
      if (!existsSync(directory)) throw error;
    }
  }
  const dist = join(directory, "dist");
  return { source: join(directory, "source"), program: join(dist, "quorate.mjs"), sdk: join(dist, "sdk.mjs") };
}

function buildInto(directory: string): void {
  const source = join(directory, "source");
  const run = (cwd: string, program: string, ...args: string[]) => execFileSync(program, args, { cwd, stdio: "pipe" });
  mkdirSync(source);
  run(repositoryRoot, "git", "archive", "--output", join(directory, "source.tar"), releasedCommit);
  run(source, "tar", "-xf", "../source.tar");
  run(source, "npx", "--yes", "pnpm@10", "install", "--frozen-lockfile", "--prefer-offline", "--ignore-scripts");
  // With no link of its own here, the build finds this checkout's compiled SQLite further up.
  mkdirSync(join(directory, "dist/node_modules"), { recursive: true });
  run(source, process.execPath, "scripts/build.mjs", join(directory, "dist"));
}
