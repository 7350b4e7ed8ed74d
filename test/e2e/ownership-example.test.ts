import { execFile } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { bundlePath, repositoryRoot } from "./harness/index.ts";

test("the fencing example survives lost leaders and a paused holder", { timeout: 180_000 }, async () => {
  // The example imports "quorate", which must be the build under test and not whatever dist/ holds.
  const dir = mkdtempSync(join(tmpdir(), "quorate-example-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const installed = join(dir, "node_modules/quorate");
  mkdirSync(installed, { recursive: true });
  cpSync(join(repositoryRoot, "package.json"), join(installed, "package.json"));
  symlinkSync(dirname(bundlePath()), join(installed, "dist"));
  cpSync(join(repositoryRoot, "examples/fencing"), dir, { recursive: true });

  const { stdout } = await promisify(execFile)(process.execPath, ["run.mjs"], { cwd: dir, timeout: 170_000 });
  expect(stdout).toMatch(/The store rejected worker-1's write at epoch \d+/);
  expect(stdout).toMatch(/The watcher saw all \d+ changes once, in order/);
});
