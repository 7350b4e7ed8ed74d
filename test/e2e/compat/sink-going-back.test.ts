import { join } from "node:path";
import { MembershipService } from "@quorate/api/v1/membership";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { eventually } from "../harness/vitest.ts";
import { expectAuditIntact, recovered, restore } from "../testing/recovery.ts";
import { downgrade, finish, releasedCluster, upgrade, upgradeAll } from "./support.ts";

test("the released sink may add and prune denials between runs of this one, which then finds a deleted denial", async () => {
  const cluster = await releasedCluster({ nodes: 1, auditArgs: ["--keep-refusals", "3"] });
  const stranger = cluster.raw(MembershipService, { token: "" });
  async function deny(method) {
    for (let sent = 0; sent < 2; sent++) await expect(stranger[method]({})).rejects.toThrow();
    await eventually(async () => {
      const { records } = await cluster.client.audit.listRecords({ filter: { result: "denied" } });
      return records.filter(({ command }) => command.toLowerCase() === method.toLowerCase()).length === 2;
    });
    await expectAuditIntact(cluster, 0);
  }
  await deny("getPolicy");
  await upgradeAll(cluster);
  await deny("getStatus");
  await downgrade(cluster.sink);
  await deny("getCaller");
  expect((await cluster.cli("audit", "list", "--cluster", "other")).stderr).toContain("upgrade them");
  await upgrade(cluster.sink);
  await deny("getPolicy");
  await finish(cluster);
  await expectAuditIntact(cluster, 0);

  await cluster.sink.stop();
  new Sqlite(join(cluster.sink.dataDir, "audit.db")).exec("DELETE FROM records WHERE command = 'GetCaller'").close();
  await cluster.sink.start();
  const stdout = expect.stringContaining("1 of the 3 denied records of anonymous is missing");
  expect(await cluster.cli("audit", "verify")).toMatchObject({ status: 1, stdout });
});

test("the released sink goes on from a switch of clusters, and leaves the other history alone", async () => {
  const cluster = await releasedCluster({ nodes: 1 });
  const node = cluster.process("n1");
  await cluster.cli("backup", join(cluster.dir, "backup"));
  await Promise.all([node.wipe(), cluster.sink.wipe(), cluster.authority.stop()]);
  await Promise.all([node.start(), upgrade(cluster.sink), upgrade(cluster.authority)]);
  expect((await cluster.cli("bootstrap")).status).toBe(0);
  const { clusterId } = (await cluster.json("audit", "verify")).json;

  node.spec.program = cluster.sink.spec.program;
  await restore(cluster, node);
  await recovered(cluster, [node]);
  await expectAuditIntact(cluster);
  await downgrade(cluster.sink);
  await cluster.client.membership.updateMember({ name: "n1", zone: "a" });
  await expectAuditIntact(cluster);
  await upgrade(cluster.sink);
  expect((await expectAuditIntact(cluster)).setAsideClusterIds).toEqual([clusterId]);
  expect(await cluster.client.audit.verifyChain({ clusterId })).toMatchObject({ intact: true, records: 1n });
});
