import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, it } from "vitest";
import { seedsForAllPaths } from "./paths.ts";

it(`passes ${seedsForAllPaths} seeds, which between them reach every rare path`, { timeout: 1_200_000 }, () => {
  const args = ["scripts/run.mjs", "test/sim/main.ts", "--seeds", String(seedsForAllPaths)];
  const cwd = join(import.meta.dirname, "../..");
  const { status, stdout } = spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
  expect(stdout).toContain(`${seedsForAllPaths} seeds passed, 0 failed`);
  expect(status, stdout).toBe(0);
});
