import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { exampleProject, runExample } from "./support.ts";

describe("the counting example", { timeout: 180_000 }, () => {
  test("counts every item once while workers and leaders are killed, paused and added", async () => {
    const stdout = await runExample("counting");
    expect(stdout).toMatch(/^Started five workers +256 moved/);
    expect(stdout).toMatch(/All \d+ items were counted once\n$/);
  });

  test.each([
    ["ignores its checkpoint", "= checkpoint ?", "= false ?", "was counted twice"],
    ["misses an item", "item of items)", "item of items.slice(1))", "has the wrong totals"],
  ])("fails with a worker that %s", async (_, right, wrong, complaint) => {
    const project = exampleProject();
    const worker = join(project, "counting/worker.mjs");
    writeFileSync(worker, readFileSync(worker, "utf8").replace(right, wrong));
    await expect(runExample("counting", project)).rejects.toThrow(new RegExp(`AssertionError.*${complaint}`));
  });
});
