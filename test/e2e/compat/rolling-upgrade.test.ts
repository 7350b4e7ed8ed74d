import { expect, onTestFinished, test } from "vitest";
import { eventually } from "../harness/index.ts";
import { history } from "../roster/support.ts";
import { formatOf } from "../testing/stored.ts";
import { startLoad } from "./load.ts";
import { downgrade, releasedCli, releasedCluster, releasedSdk, untilHealthy, upgrade } from "./support.ts";

async function allKeys({ ownership }) {
  const keys = [];
  let pageToken = "";
  do {
    const page = await ownership.listKeys({ pageToken });
    keys.push(...page.ownerships);
    pageToken = page.nextPageToken;
  } while (pageToken);
  return keys;
}

test("a released cluster is upgraded under load, and its callers notice nothing", async () => {
  const cluster = await releasedCluster({
    authorities: 2,
    // Snapshots cross between the builds too. The released one ignores the variable, which would be an unknown flag.
    nodeArgs: ["--snapshot-log-bytes", "4000"],
    env: { QUORATE_COMPARE_EVERY: "1s" },
  });
  const [n1, n2, n3, authority2] = ["n1", "n2", "n3", "authority2"].map((name) => cluster.process(name));
  const { authority, sink } = cluster;
  const { membership } = cluster.client;
  const application = releasedSdk.createClient({ urls: cluster.urls, token: cluster.token });
  onTestFinished(() => application.close());
  const load = await startLoad(application);

  async function step(action, service) {
    await action(service);
    await untilHealthy(cluster);
    await load.untilMoreWrites();
  }
  const lead = ({ name }) => membership.transferLeadership({ name });
  const expectStatus = (fields) => eventually(async () => expect(await cluster.status()).toMatchObject(fields));
  const waitsFor = (what) => [`an upgrade to cluster version 2 waits to be finished: ${what}`];
  const formats = () => [n1, n2, n3, sink].map(formatOf);

  // The upgraded node leads for a while, so that the released build has to read what the new one wrote.
  await step(upgrade, n3);
  await step(lead, n3);
  await step(downgrade, n3);

  await step(lead, n1);
  for (const service of [n3, n2, n1, authority, authority2]) await step(upgrade, service);
  await expectStatus({
    clusterVersion: 1,
    upgradePending: false,
    members: Array(3).fill({ maxClusterVersion: 2 }),
    authority: { maxClusterVersion: 2 },
    warnings: waitsFor("the audit sink at 127.0.0.1 runs older software"),
  });
  await step(upgrade, sink);
  await expectStatus({ upgradePending: true, warnings: waitsFor("run `quorate upgrade finish`") });
  expect((await cluster.cli("status")).stdout).toMatch(/cluster version 1, .*run `quorate upgrade finish`/s);

  const dryRun = await cluster.cli("upgrade", "finish", "--dry-run");
  expect(dryRun).toMatchObject({ status: 0, stdout: expect.stringMatching(/new cluster version +2/) });
  expect(await cluster.status()).toMatchObject({ clusterVersion: 1, agreedIndex: 0n });
  expect(formats()).toEqual([1, 1, 1, 1]);

  const { receipt } = (await cluster.json("upgrade", "finish")).json;
  expect(receipt.outcome).toBe("OUTCOME_COMMITTED");
  await Promise.all([load.untilMoreWrites(), load.untilRenewed()]);
  await expectStatus({ clusterVersion: 2, upgradePending: false, warnings: [] });
  await eventually(() => expect(formats()).toEqual([2, 2, 2, 2]));
  await eventually(async () => (await cluster.status()).agreedIndex > BigInt(receipt.index));
  await untilHealthy(cluster);

  await expect(downgrade(n3)).rejects.toThrow("has format 2, and this version reads up to 1");
  await load.untilMoreWrites();
  expect((await application.ownership.getLease({ name: "job" })).lease.epoch).toBe(load.epoch);
  const { acknowledged, failures } = await load.stop();
  expect(failures).toEqual([]);
  expect(await allKeys(application)).toEqual(acknowledged.toSorted((a, b) => (a.key < b.key ? -1 : 1)));

  expect((await history(cluster)).filter(({ command }) => command === "upgrade")).toMatchObject([
    { actor: "admin", result: "committed", detail: "cluster version 1 to 2", index: BigInt(receipt.index) },
  ]);
  const verdict = await releasedCli(cluster, "audit", "verify", "--json");
  expect(JSON.parse(verdict.stdout)).toMatchObject({ intact: true, compared: true, gaps: [] });
}, 240_000);
