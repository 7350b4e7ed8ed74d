/**
 * Clusters of real Quorate processes, for end-to-end tests, fault runs and benchmarks.
 *
 *   import { eventually, testCluster } from "./harness/vitest.ts";   // outside vitest: startCluster, from this file
 *
 *   const cluster = await testCluster({ nodes: 3 });       // n1..n3, all voters; an authority; a sink
 *   await (await cluster.leader()).kill();                 // also stop, start, restart, pause, resume, wipe
 *   const n4 = await cluster.startNode("n4");              // blank, until it is added or given `join: true`
 *   const { status, json } = await cluster.json("member", "add", "n4", n4.address);
 *   await cluster.client.membership.promoteMember({ name: "n4" });          // the SDK, as admin
 *   await cluster.raw(MembershipService, { token }).getStatus({});          // a generated client: no retries
 *   await eventually(async () => (await cluster.voters()).length === 4);    // waits out `false` and throws
 *
 * `testCluster` belongs to the test that calls it, and `sharedCluster` to a file or `describe` block. Both print
 * the processes' logs when a test fails, and clean up. `ClusterOptions` lists the rest: `traces` fills
 * `cluster.collector`, and `proxies` lets `cluster.network` partition and delay the nodes.
 *
 * Outside vitest (`node scripts/run.mjs FILE.ts`), call `cluster.close()` yourself. QUORATE_BUNDLE names the
 * quorate.mjs to run; without it, one is built.
 */
export { type CollectedSpan, type CommandResult, eventually, PortBlock, ServiceProcess } from "@quorate/cli/local";
export { bundlePath, quorate } from "./bundle.ts";
export { Cluster, type ClusterOptions } from "./cluster.ts";
export { repositoryRoot } from "./root.ts";
export { startCluster } from "./start-cluster.ts";
