import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Reason, RefusalSchema } from "@quorate/api/v1/errors";
import { MembershipService } from "@quorate/api/v1/membership";
import { expect, test } from "vitest";
import { eventually, testCluster } from "./harness/vitest.ts";
import { peersOf } from "./testing/recovery.ts";

const failureOf = (call) => call.catch((error) => error);

async function drain(stream) {
  for await (const _ of stream);
}

test("a running client takes nothing from a cluster that was founded anew, and goes on after a restore", async () => {
  const cluster = await testCluster({ nodes: 1, audit: false, policy: { maxLeaseTtl: { seconds: 600n } } });
  const { ownership, membership, acquire } = cluster.client;
  const node = cluster.process("n1");
  const [backup, peers] = ["backup", "peers.json"].map((name) => join(cluster.dir, name));
  await ownership.assignKey({ key: "k", home: "n1" });
  const before = (await ownership.advanceKey({ key: "k" })).ownership.epoch;
  const { signal } = await acquire("held", { ttl: 600_000 });
  const script = "console.log('working'); setInterval(() => {}, 1000)";
  const run = cluster.cli("lease", "run", "run", "--ttl", "30s", "--", process.execPath, "-e", script);
  await eventually(() => run.output.stdout.includes("working"));
  await cluster.cli("backup", backup);

  // Another authority founds the new cluster, and the one that the client uses comes back with no memory of the old.
  await cluster.authority.kill();
  await node.wipe();
  const address = await cluster.ports.take();
  const founder = cluster.adopt(cluster.local.defineAuthority("founder", address, [node.address]));
  await Promise.all([node.start(), founder.start()]);
  const stranger = cluster.local.connect([`http://${address}`]);
  await eventually(() => stranger.membership.bootstrap({}));
  const { ownership: theirs } = await stranger.ownership.assignKey({ key: "k", home: "n1" });
  expect(theirs.epoch).toBeLessThan(before);
  await cluster.authority.start();
  await cluster.local.connect(cluster.urls).ownership.getKey({ key: "k" });

  const failures = await Promise.all(
    [
      ownership.getKey({ key: "k" }),
      ownership.advanceKey({ key: "k" }),
      ownership.advanceKey({ key: "k", idempotencyKey: "unary" }),
      ownership.listKeys({}),
      drain(ownership.watch({})),
      drain(membership.watchStatus({})),
      acquire("other", { ttl: 5000 }),
      once(signal, "abort").then(() => signal.reason),
    ].map(failureOf),
  );
  const message = expect.stringMatching(/lacks the history .* restore a backup/);
  expect(failures).toMatchObject(failures.map(() => ({ reason: "CLUSTER_LOST", message })));
  expect(await run).toMatchObject({ status: 4, stderr: expect.stringContaining("CLUSTER_LOST") });
  expect((await stranger.ownership.getKey({ key: "k" })).ownership).toEqual(theirs);

  await Promise.all([node.wipe(), founder.kill()]);
  writeFileSync(peers, peersOf([node]));
  await cluster.json("restore", backup, "--data-dir", node.dataDir, "--name", "n1", "--peers", peers);
  await Promise.all([node.start(), cluster.authority.restart()]);
  expect((await eventually(() => ownership.advanceKey({ key: "k" }))).ownership.epoch).toBeGreaterThan(before);
});

test("a stream ends when its authority changes clusters under it", async () => {
  const cluster = await testCluster({ nodes: 1, audit: false, authorities: 2 });
  const [node, founder] = [cluster.process("n1"), cluster.process("authority2")];
  const statuses = cluster.raw(MembershipService).watchStatus({})[Symbol.asyncIterator]();
  const { clusterId } = (await statuses.next()).value.status;

  // Frozen, it never sees the node blank, which would end the stream by itself.
  cluster.authority.pause();
  await node.wipe();
  await Promise.all([node.start(), founder.restart()]);
  await eventually(() => cluster.raw(MembershipService, { url: cluster.urls[1] }).bootstrap({}));
  cluster.authority.resume();

  const reading = async () => {
    for (;;) expect((await statuses.next()).value.status.clusterId).toBe(clusterId);
  };
  const error = await failureOf(reading());
  expect(error.findDetails?.(RefusalSchema) ?? error).toMatchObject([{ reason: Reason.CLUSTER_LOST }]);
});
