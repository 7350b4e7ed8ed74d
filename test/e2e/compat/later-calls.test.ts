import { expect, test } from "vitest";
import { eventually } from "../harness/index.ts";
import { connect } from "../leases/support.ts";
import { collect, refusalOf, startWorker } from "../sharing/support.ts";
import { releasedCluster, upgrade } from "./support.ts";

test("values, records and groups ask for the upgrade at each step of it, and work once it is finished", async () => {
  const cluster = await releasedCluster({ nodes: 1, audit: false });
  const client = await connect(cluster);
  const { ownership } = client;
  const { lease } = await ownership.acquireLease({ name: "old", holder: "h", ttl: { seconds: 300n } });

  async function expectRefused() {
    const refusals = await Promise.all([
      refusalOf(client.acquire("job", { ttl: 5000, value: "v" })),
      refusalOf(client.withPermit("pool", { ttl: 5000, limit: 2 }, () => {})),
      refusalOf(ownership.putRecord({ name: "r" })),
      refusalOf(ownership.getRecord({ name: "r" })),
      refusalOf(ownership.listRecords({})),
      refusalOf(ownership.transact({})),
      refusalOf(ownership.getGroup({ group: "g" })),
      refusalOf(ownership.revokeLease({ lease: "old" })),
      refusalOf(client.tokens.createToken({ name: "t", scopes: ["ownership:read"] })),
      refusalOf(client.tokens.listTokens({})),
      refusalOf(client.tokens.revokeToken({ name: "t" })),
      startWorker(client, "g", { partitions: 1 }).outcome,
    ]);
    expect(refusals.map((error) => error?.reason)).toEqual(refusals.map(() => "UPGRADE_NEEDED"));
    expect(await ownership.getLease({ name: "old" })).toMatchObject({ lease });
    expect(await ownership.checkLease(lease)).toMatchObject({ current: true });
  }

  await expectRefused();
  expect(await collect((options) => client.observe("old", options)).ended).toMatchObject({ reason: "UPGRADE_NEEDED" });
  await upgrade(cluster.authority);
  await expectRefused();
  const observer = collect((options) => client.observe("old", options));
  await observer.has(1);
  await upgrade(cluster.process("n1"));
  await expectRefused();

  await eventually(() => client.membership.finishUpgrade({}));
  await ownership.setLeaseValue({ name: "old", epoch: lease.epoch, value: Buffer.from("new") });
  await observer.has(2);
  expect(observer.seen.map(({ value }) => value)).toEqual(["", "new"]);
  await startWorker(client, "g", { partitions: 2 }).holds(2);
});
