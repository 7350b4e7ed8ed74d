import { expect, test } from "vitest";
import { damageCases } from "./damage.ts";

test("damage to any file of a stopped node is harmless or noticed, and costs no acknowledged write", async () => {
  const cases = [];
  for await (const each of damageCases(1, 59)) cases.push(each);
  const seen = (field) => [...new Set(cases.map((each) => each[field]))].sort();
  expect(seen("file")).toEqual(["node.db", "node.db-commits", "node.db-wal"]);
  expect(seen("harm")).toHaveLength(4);
  expect(seen("outcome")).toEqual(["exited with the cause", "harmless", "took a new disk ID"]);
});
