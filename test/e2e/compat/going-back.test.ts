import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assign, expectAuditIntact, keysOf, peersOf, recovered } from "../testing/recovery.ts";
import { downgrade, finish, releasedCli, releasedCluster, upgradeAll } from "./support.ts";

test("before the finish every service can go back, and after it a backup of version 1 is the way", async () => {
  const cluster = await releasedCluster({ nodes: 1 });
  const node = cluster.process("n1");
  const { processes } = cluster.local;
  const [early, late, peers] = ["early", "late", "peers.json"].map((name) => join(cluster.dir, name));
  await assign(cluster, ["by the old"]);
  await upgradeAll(cluster);
  await assign(cluster, ["by the new"]);
  await cluster.client.membership.setPolicy({ policy: { maxKeys: 500 } });
  await expectAuditIntact(cluster, 0);
  const saved = await cluster.json("backup", early);

  await Promise.all(processes.map(downgrade));
  expect(await keysOf(cluster)).toEqual(["by the new", "by the old"]);
  await expectAuditIntact(cluster, 0);

  await upgradeAll(cluster);
  await finish(cluster);
  const lost = await cluster.client.ownership.assignKey({ key: "after the backup", home: "n1" });
  await cluster.cli("backup", late);

  await Promise.all(processes.map((service) => service.wipe()));
  writeFileSync(peers, peersOf([node]));
  const restore = (file) =>
    releasedCli(cluster, "restore", file, "--data-dir", node.dataDir, "--name", "n1", "--peers", peers, "--json");
  expect(await restore(late)).toMatchObject({ status: 1, stdout: expect.stringContaining("has format 2") });
  expect(JSON.parse((await restore(early)).stdout)).toMatchObject({ checksum: saved.json.checksum });
  await Promise.all(processes.map(downgrade));

  expect(await recovered(cluster, [node])).toMatchObject({ clusterVersion: 0, policy: { maxKeys: 500 } });
  expect(await keysOf(cluster)).toEqual(["by the new", "by the old"]);
  const { ownership } = await cluster.client.ownership.advanceKey({ key: "by the old" });
  expect(ownership.epoch).toBeGreaterThan(lost.ownership.epoch);
  await expectAuditIntact(cluster);
});
