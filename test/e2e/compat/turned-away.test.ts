import { Health } from "@quorate/api/v1/roster";
import { fingerprint } from "@quorate/storage/testing/fingerprint";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFailed, onTestFinished, test } from "vitest";
import { type Cluster, eventually, startCluster } from "../harness/index.ts";
import { reason, refusal, untilHealth } from "../roster/support.ts";
import { logged } from "../testing/recovery.ts";
import { auditedCommands, formatOf } from "../testing/stored.ts";
import { downgrade, finish, releasedCli, releasedCluster, releasedSdk, upgrade } from "./support.ts";

const outdated = "supports cluster versions up to 1, and the cluster is at 2: upgrade it";
const tooNew = "has format 2, and this version reads up to 1";

let cluster: Cluster;

// The sink and the second authority sleep through the upgrade, so nobody can know that they are older.
beforeAll(async () => {
  cluster = await releasedCluster({ nodes: 1, authorities: 2 }, startCluster);
  const sleepers = [cluster.sink, cluster.process("authority2")];
  for (const service of sleepers) service.pause();
  await Promise.all([upgrade(cluster.process("n1")), upgrade(cluster.authority)]);
  await finish(cluster);
  for (const service of sleepers) service.resume();
});
beforeEach(() => onTestFailed(() => console.error(cluster.logs())));
afterAll(() => cluster?.close());

function untilWarning(who) {
  return eventually(async () => expect((await cluster.status()).warnings).toContain(`${who} at 127.0.0.1 ${outdated}`));
}

function connectReleased(urls) {
  const client = releasedSdk.createClient({ urls, token: cluster.token });
  onTestFinished(() => client.close());
  return client;
}

test("an older authority that was cut off is refused and logs why, and its callers move to the next", async () => {
  await logged(cluster.process("authority2"), new RegExp(outdated));
  await untilWarning("the authority");
  const request = { key: "k", home: "n1" };
  const alone = connectReleased([cluster.urls[1]]).ownership;
  expect(await reason(alone.assignKey({ ...request, idempotencyKey: "a" }, { timeoutMs: 1000 }))).toBe("NO_LEADER");
  const { ownership } = connectReleased(cluster.urls.toReversed());
  expect((await ownership.assignKey(request)).created).toBe(true);
  expect((await ownership.getKey({ key: "k" })).ownership.home).toBe("n1");
});

test("an older sink is sent nothing, whether it was cut off or is empty, and exits on a newer one's data", async () => {
  const { sink } = cluster;
  async function expectTurnedAway() {
    await untilWarning("the audit sink");
    const error = await refusal(cluster.client.audit.listRecords({}));
    expect(error).toMatchObject({ reason: "UPGRADE_NEEDED", message: expect.stringContaining(outdated) });
    expect([formatOf(sink), auditedCommands(sink)]).toEqual([1, expect.not.arrayContaining(["upgrade"])]);
  }
  await logged(cluster.process("n1"), /turned away: the audit sink/);
  await expectTurnedAway();

  await upgrade(sink);
  await eventually(() => auditedCommands(sink).includes("upgrade"));
  expect(await cluster.client.audit.verifyChain({})).toMatchObject({ intact: true, compared: true });
  await expect(downgrade(sink)).rejects.toThrow(tooNew);

  await sink.wipe();
  await eventually(async () => (await cluster.status()).services.every(({ role }) => role !== "audit"));
  await sink.start();
  await expectTurnedAway();
  expect(auditedCommands(sink)).toEqual([]);
});

test("an older node exits on its data directory, and leaves it as it was", async () => {
  const node = cluster.process("n1");
  await node.stop();
  const before = fingerprint(node.dataDir);
  await expect(downgrade(node)).rejects.toThrow(tooNew);
  expect([(await node.exited).status, fingerprint(node.dataDir)]).toEqual([1, before]);
  await upgrade(node);
  await cluster.status();
});

describe("an older blank node", () => {
  async function expectBlank(node) {
    await node.stop();
    const { stdout } = await releasedCli(cluster, "recover", "inspect", "--data-dir", node.dataDir);
    expect(JSON.parse(stdout)).toMatchObject({ standing: "blank", clusterId: "", lastIndex: 0 });
  }

  test("can neither join nor be added", async () => {
    const node = await downgrade(await cluster.defineNode("n2", { join: true }));
    // It does not know the reason's name, but it passes the message on.
    await logged(node, new RegExp(`cannot join: .*${outdated}`));
    const { status, json } = await cluster.json("member", "add", "n2", node.address);
    expect([status, json.reason, json.message]).toEqual([1, "UPGRADE_NEEDED", expect.stringContaining(outdated)]);
    expect(await cluster.member("n2")).toBeUndefined();
    await expectBlank(node);
  });

  test("that was admitted earlier is sent nothing until it is upgraded", async () => {
    const node = await cluster.defineNode("n3");
    await cluster.client.membership.addMember({ name: "n3", address: node.address, hold: true });
    await downgrade(node);
    const member = await untilHealth(cluster, "n3", Health.OUTDATED);
    expect(member).toMatchObject({ maxClusterVersion: 1, problem: `it ${outdated}` });
    await cluster.client.ownership.assignKey({ key: "unsent", home: "n1" });
    expect((await cluster.cli("status")).stdout).toMatch(/n3 .* outdated/);
    await expectBlank(node);
    await upgrade(node);
    await untilHealth(cluster, "n3", Health.HEALTHY);
    await cluster.client.membership.removeMember({ name: "n3" });
  });
});
