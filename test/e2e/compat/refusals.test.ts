import { Outcome } from "@quorate/api/v1/membership";
import { expect, test } from "vitest";
import { eventually } from "../harness/index.ts";
import { manual, refusal } from "../roster/support.ts";
import { formatOf } from "../testing/stored.ts";
import { releasedCluster, upgrade } from "./support.ts";

test("an upgrade is not finished while anyone is older or silent, and the refusal names them", async () => {
  const cluster = await releasedCluster({ nodes: 2, voters: 1, policy: manual, authorities: 2 });
  const [n1, n2, authority2] = ["n1", "n2", "authority2"].map((name) => cluster.process(name));
  const { membership } = cluster.local.connect([cluster.url]);

  async function expectRefused(obstacles) {
    const warnings = [`an upgrade to cluster version 2 waits to be finished: ${obstacles}`];
    const status = { clusterVersion: 1, upgradePending: false, warnings };
    await eventually(async () => expect(await membership.getStatus({})).toMatchObject(status));
    for (const dryRun of [true, false]) {
      const message = expect.stringContaining(`while ${obstacles}: `);
      expect(await refusal(membership.finishUpgrade({ dryRun }))).toMatchObject({ reason: "UPGRADE_NEEDED", message });
    }
  }

  expect(await refusal(membership.finishUpgrade({}))).toMatchObject({
    reason: "UPGRADE_NEEDED",
    message: expect.stringContaining(`the authority at ${cluster.url} is too old to know FinishUpgrade`),
  });

  // An older leader says nothing of versions, or of who else calls it.
  await upgrade(cluster.authority);
  await expectRefused("n1, n2 run older software");

  await upgrade(n1);
  await expectRefused("n2, the audit sink at 127.0.0.1, the authority at 127.0.0.1 run older software");
  expect((await membership.getStatus({})).members).toMatchObject([{ maxClusterVersion: 2 }, { maxClusterVersion: 1 }]);

  await Promise.all([upgrade(n2), upgrade(cluster.sink)]);
  await expectRefused("the authority at 127.0.0.1 runs older software");

  await upgrade(authority2);
  await eventually(async () => (await membership.getStatus({})).upgradePending);
  await n2.stop();
  await expectRefused("n2 does not answer");
  const { status, json } = await cluster.json("upgrade", "finish");
  expect([status, json.reason, formatOf(n1)]).toEqual([1, "UPGRADE_NEEDED", 1]);

  await membership.removeMember({ name: "n2" });
  expect((await membership.finishUpgrade({})).receipt.outcome).toBe(Outcome.COMMITTED);
  expect((await membership.finishUpgrade({})).receipt.outcome).toBe(Outcome.NO_CHANGE);
});
