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

it.each([
  [5764, "a worker meets an authority that went back to the release"],
  [16_819, "a recovery undoes the upgrade while a write is being retried"],
])("passes seed %d, in which %s", (seed) => {
  const args = ["scripts/run.mjs", "test/sim/main.ts", "--replay", String(seed)];
  expect(spawnSync(process.execPath, args, { encoding: "utf8" }).stdout).toContain(`seed ${seed} passed`);
});
