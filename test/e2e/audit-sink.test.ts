import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { Promotion } from "@quorate/api/v1/roster";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { eventually, sharedCluster, testCluster } from "./harness/vitest.ts";

const shared = sharedCluster({ nodes: 1, policy: { promotion: Promotion.MANUAL } });

let zones = 0;
async function change() {
  const { membership } = shared().client;
  const name = (await shared().status()).leader;
  return (await membership.updateMember({ name, zone: `z${zones++}` })).receipt;
}

async function chain() {
  const { records } = await eventually(() => shared().client.audit.listRecords({}));
  return records.filter(({ sequence }) => sequence > 0n);
}

async function expectWhole(last) {
  const records = await eventually(async () => {
    const found = await chain();
    return found.at(-1)?.traceId === last.traceId && found;
  });
  expect(records.map(({ sequence }) => Number(sequence))).toEqual(records.map((_, position) => position + 1));
  const verdict = await shared().client.audit.verifyChain({});
  expect(verdict).toMatchObject({ intact: true, compared: true, headHash: records.at(-1).hash });
  return records;
}

test("a sink that was down catches up, and one that starts empty gets the same history", async () => {
  const cluster = shared();
  await change();
  await cluster.sink.kill();
  expect(await cluster.json("audit", "list")).toMatchObject({
    status: 1,
    json: { reason: "NODE_UNREACHABLE", message: expect.stringContaining("audit sink does not answer") },
  });
  await change();
  const last = await change();
  await cluster.sink.start();
  const records = await expectWhole(last);
  expect(records).toHaveLength(4);

  await cluster.sink.wipe();
  await cluster.sink.start();
  expect(await expectWhole(last)).toEqual(records);
});

test("a sink that accepts connections and never answers holds up no command, and gets everything later", async () => {
  const cluster = shared();
  await cluster.sink.stop();
  const sockets = [];
  const mute = createServer((socket) => sockets.push(socket.on("error", () => {})));
  await once(mute.listen(Number(cluster.sink.address.split(":")[1]), "127.0.0.1"), "listening");
  const { json: refusal } = await cluster.json("member", "promote", "nobody");
  await eventually(() => sockets.length > 0);
  const last = await change();
  expect((await cluster.json("audit", "verify")).json.reason).toBe("NODE_UNREACHABLE");

  mute.close();
  for (const socket of sockets) socket.destroy();
  await cluster.sink.start();
  await expectWhole(last);
  await eventually(async () => {
    const { records } = await cluster.client.audit.listRecords({ filter: { result: "refused" } });
    expect(records).toMatchObject([{ traceId: refusal.traceId, detail: "UNKNOWN_MEMBER" }]);
  });
});

test.each([
  ["edited", "UPDATE records SET actor = 'somebody' WHERE sequence = 2", 2],
  ["deleted", "DELETE FROM records WHERE sequence = 3", 3],
  ["truncated", "DELETE FROM records WHERE sequence >= 4", 4],
])("verify names the first bad record once rows are %s, and a rebuilt sink passes again", async (_, sql, first) => {
  const cluster = shared();
  await cluster.sink.stop();
  new Sqlite(join(cluster.sink.dataDir, "audit.db")).exec(sql).close();
  await cluster.sink.start();
  const last = await change();
  await chain();
  expect(await cluster.cli("audit", "verify")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`First bad record: ${first}\n`),
  });
  await cluster.sink.wipe();
  await cluster.sink.start();
  await expectWhole(last);
});

test("a second sink on the same directory, or one on a node's, gets one line and exits", async () => {
  const cluster = shared();
  const { args, dataDir, address } = cluster.sink.spec;
  for (const [directory, cause] of [
    [dataDir, /another process|in use/],
    [cluster.process("n1").dataDir, /data directory of a node/],
  ]) {
    const swaps = { [dataDir]: directory, [address]: "127.0.0.1:0" };
    const { status, stderr } = await cluster.local.run(args.map((arg) => swaps[arg] ?? arg));
    expect(status).toBe(1);
    expect(stderr.trimEnd().split("\n")).toEqual([expect.stringMatching(cause)]);
  }
});

test("the sink follows the roster after its only seed is replaced, also across a restart, and shows its lag", async () => {
  const cluster = shared();
  const n2 = await cluster.startNode("n2");
  await cluster.client.membership.replaceMember({ oldName: "n1", newName: "n2", address: n2.address });
  await expectWhole(await change());
  await Promise.all([cluster.process("n1").kill(), cluster.sink.kill()]);
  const last = await change();
  const metrics = await cluster.ports.take();
  await cluster.sink.start(["--metrics-listen", metrics]);
  const records = await expectWhole(last);
  const text = await (await fetch(`http://${metrics}/metrics`)).text();
  expect(text).toMatch(/^quorate_audit_lag(\{.*\})? 0$/m);
  expect(text).toMatch(new RegExp(`^quorate_audit_sequence(\\{.*\\})? ${records.length}$`, "m"));
});

test("an authority with no sink says so", async () => {
  const cluster = await testCluster({ nodes: 1, audit: false });
  expect(await cluster.json("audit", "list")).toMatchObject({
    status: 1,
    json: { reason: "NODE_UNREACHABLE", message: expect.stringContaining("--audit") },
  });
});
