import { expect, test } from "vitest";
import { eventually, testCluster } from "./harness/vitest.ts";

test("max_bytes refuses new keys, outlasts a restart, is shown, and is weighed against the node's heap", async () => {
  const env = { NODE_OPTIONS: "--max-old-space-size=512" };
  const cluster = await testCluster({ nodes: 1, audit: false, policy: { maxBytes: 65_536n }, env });
  const node = cluster.process("n1");
  const { ownership } = cluster.client;
  const keyOf = (number) => String(number).padStart(512, "x");
  const assign = (number) => ownership.assignKey({ key: keyOf(number), home: "n1" });
  const outcomes = await Promise.allSettled(Array.from({ length: 200 }, (_, number) => assign(number)));
  expect(outcomes.filter(({ status }) => status === "fulfilled")).toHaveLength(113);

  const metrics = await cluster.ports.take();
  await node.kill();
  await node.start(["--metrics-listen", metrics]);
  await expect(assign(200)).rejects.toMatchObject({ reason: "LIMIT_EXCEEDED" });
  const scraped = await (await fetch(`http://${metrics}/metrics`)).text();
  expect(scraped).toMatch(/^quorate_state_bytes\S* 65088$/m);
  expect(scraped).toMatch(/^quorate_state_max_bytes\S* 65536$/m);
  expect((await cluster.cli("status")).stdout).toMatch(
    /Data +63\.56 KiB of 64 KiB.*warning: 90% or more of max_bytes/s,
  );
  await ownership.forgetKey({ key: keyOf(0) });
  await assign(200);

  const warnings = () => node.logs.filter((line) => line.includes("is too small for the policy's max_bytes"));
  expect(warnings()).toEqual([]);
  expect((await cluster.cli("policy", "set", "--max-bytes", "1GiB")).status).toBe(0);
  expect((await cluster.cli("policy", "get")).stdout).toMatch(/max-bytes +1 GiB/);
  await assign(201);
  await eventually(() => expect(warnings()).toEqual([expect.stringMatching(/--max-old-space-size=\d+/)]));
});
