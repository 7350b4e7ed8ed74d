import { expect, test } from "vitest";
import { watchRound } from "../bench/rows/watches.ts";
import { testCluster } from "./harness/vitest.ts";

// How short a lease may be is a matter of speed, so the benchmark tries one of 5 s.
test("a thousand watches of one prefix get every event, and cost no lease", { timeout: 600_000 }, async () => {
  const cluster = await testCluster({ audit: false });
  const load = { watches: 1000, keys: 1000, prefixes: 1, leaseMs: 30_000 };
  expect(await watchRound(cluster, load)).toMatchObject({ losses: [], missing: 0 });
});
