import { OwnershipService } from "@quorate/api/v1/ownership";
import { expect, test } from "vitest";
import { eventually, testCluster } from "../harness/vitest.ts";
import { addLearner, manual } from "../roster/support.ts";
import { logged } from "../testing/recovery.ts";
import { largestRows } from "../testing/stored.ts";
import { paddedDuration } from "../testing/wire.ts";
import { finish, releasedCluster, upgradeAll } from "./support.ts";

const options = { nodes: 1, audit: false, policy: manual, nodeArgs: ["--snapshot-log-bytes", "1"] };
const messageLimit = 16 * 1024 * 1024;

function snapshotsTaken(cluster) {
  return cluster.process("n1").logs.filter((line) => line.includes("took a snapshot")).length;
}

/** The log starts after the older of two snapshots, so a learner then needs one. */
async function compactLog(cluster) {
  await eventually(async () => {
    await cluster.client.ownership.assignKey({ key: "filler".repeat(80), home: "n1" });
    return snapshotsTaken(cluster) >= 2;
  });
}

async function acquirePadded(cluster) {
  const ownership = cluster.raw(OwnershipService);
  for (let count = 0; count < 17; count++) {
    await ownership.acquireLease({ name: `job ${count}`, holder: "me", ttl: paddedDuration(300, 1_000_000) });
  }
}

async function expectLearnerCatchesUp(cluster) {
  const learner = await addLearner(cluster, "n2");
  await logged(learner, /installed a snapshot/);
  await cluster.client.membership.promoteMember({ name: "n2" });
  await cluster.client.membership.transferLeadership({ name: "n2" });
  const { leases } = await cluster.client.ownership.listLeases({});
  expect(leases.map(({ ttl }) => [ttl.seconds, ttl.$unknown])).toEqual(Array(17).fill([300n, undefined]));
}

test("megabytes hidden in the ttl of 17 leases reach neither the log nor a snapshot", async () => {
  const cluster = await testCluster(options);
  await compactLog(cluster);
  await acquirePadded(cluster);
  const { entry, chunk } = largestRows(cluster.process("n1"));
  expect(Math.max(entry, chunk)).toBeLessThan(100_000);
  await expectLearnerCatchesUp(cluster);
});

test.each([1, 2])(
  "a learner gets a snapshot at version %i although the released build stored them",
  async (version) => {
    const cluster = await releasedCluster(options);
    const node = cluster.process("n1");
    await compactLog(cluster);
    // By default the next snapshot comes after 16 MiB of log, and so holds all 17.
    node.spec.args.splice(node.spec.args.indexOf("--snapshot-log-bytes"), 2);
    await node.restart();
    await acquirePadded(cluster);
    await logged(node, /"bytes":\d{8},.*took a snapshot/);
    expect(largestRows(node).chunk).toBeGreaterThan(messageLimit);

    const before = snapshotsTaken(cluster);
    await upgradeAll(cluster);
    if (version === 2) await finish(cluster);
    await expectLearnerCatchesUp(cluster);
    // While the oversized one stays on offer, each fetch breaks the link and the leader takes more.
    expect(snapshotsTaken(cluster)).toBe(before + 1);
  },
);
