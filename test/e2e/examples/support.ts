import { type ChildProcess, execFile } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { bundlePath, repositoryRoot } from "../harness/index.ts";

/** A directory with a copy of examples/, in which "quorate" is the build under test and not whatever dist/ holds. */
export function exampleProject(): string {
  const dir = mkdtempSync(join(tmpdir(), "quorate-project-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const installed = join(dir, "node_modules/quorate");
  mkdirSync(installed, { recursive: true });
  cpSync(join(repositoryRoot, "package.json"), join(installed, "package.json"));
  symlinkSync(dirname(bundlePath()), join(installed, "dist"));
  cpSync(join(repositoryRoot, "examples"), dir, { recursive: true });
  return dir;
}

/** Resolves to what it printed. */
export async function runExample(name: string, cwd = exampleProject()): Promise<string> {
  return (await promisify(execFile)(process.execPath, [`${name}/run.mjs`], { cwd, timeout: 170_000 })).stdout;
}

export function killAfterTest(child: ChildProcess): ChildProcess {
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}
