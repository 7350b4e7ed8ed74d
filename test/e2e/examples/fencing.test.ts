import { expect, test } from "vitest";
import { runExample } from "./support.ts";

test("the fencing example survives lost leaders and a paused holder", { timeout: 180_000 }, async () => {
  const stdout = await runExample("fencing");
  expect(stdout).toMatch(/The store rejected worker-1's write at epoch \d+/);
  expect(stdout).toMatch(/The watcher saw all \d+ changes once, in order/);
});
