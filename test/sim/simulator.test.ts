import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { plantedBugs } from "./planted/bugs.ts";
import { simulate } from "./simulate.ts";

const root = join(import.meta.dirname, "../..");
const run = (file, ...args) =>
  spawnSync(process.execPath, ["scripts/run.mjs", file, ...args], { cwd: root, encoding: "utf8" });

it("replays a seed step for step, and gives another seed another run", async () => {
  const [first, again, other] = [await simulate(7), await simulate(7), await simulate(8)];
  expect(again).toEqual(first);
  expect(other.trace).not.toEqual(first.trace);
});

it("passes 50 seeds", { timeout: 300_000 }, () => {
  const { status, stdout } = run("test/sim/main.ts", "--seeds", "50");
  expect(stdout).toContain("50 seeds passed, 0 failed");
  expect(status, stdout).toBe(0);
});

it.each(plantedBugs)("still finds the code in which to plant: $name", ({ edits }) => {
  for (const [file, before] of edits) expect(readFileSync(join(root, file), "utf8").split(before)).toHaveLength(2);
});

it("catches a planted bug, and says by what", () => {
  const { status, stdout } = run("test/sim/planted/main.ts", "acknowledges before");
  expect(stdout).toContain("an entry is durable before it is acknowledged");
  expect(status).toBe(0);
});
