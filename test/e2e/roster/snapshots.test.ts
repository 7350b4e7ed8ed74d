import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { Health, Role } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { sharedCluster } from "../harness/vitest.ts";
import { addLearner, history, manual, untilHealth } from "./support.ts";

const shared = sharedCluster({ nodes: 1, policy: manual, nodeArgs: ["--snapshot-log-bytes", "65536"] });
const keys = Array.from({ length: 200 }, (_, index) => `${index}/`.padEnd(500, "x"));

function bytesIn(directory) {
  const files = readdirSync(directory, { recursive: true }).map((name) => statSync(join(directory, name)));
  return files.reduce((sum, { size }) => sum + size, 0);
}

it("keeps the data directory smaller than what was written to it", async () => {
  const { ownership } = shared().client;
  // Assigning a key again grows the log and not the state.
  const assignAll = () => Promise.all(keys.map((key) => ownership.assignKey({ key, home: "n1" })));
  const rounds = 60;
  for (let round = 0; round < rounds; round++) await assignAll();

  // Stopping folds SQLite's write-ahead log, which has a size of its own, into the database.
  const node = shared().process("n1");
  await node.stop();
  const bytes = bytesIn(node.dataDir);
  await node.start();
  expect(bytes).toBeLessThan((rounds * keys.length * 500) / 2);
});

it("brings a learner up from a snapshot, with the keys, receipts and history that the log no longer has", async () => {
  const cluster = shared();
  const { membership, ownership } = cluster.client;
  const request = { name: "n1", zone: "east", idempotencyKey: "early" };
  const { receipt } = await membership.updateMember(request);
  for (let round = 0; round < 10; round++) await Promise.all(keys.map((key) => ownership.advanceKey({ key })));
  const owned = (await ownership.listKeys({})).ownerships;
  const records = await history(cluster);

  const n2 = await addLearner(cluster, "n2");
  expect(n2.logs.join("\n")).toMatch(/installed .*snapshot/);
  await membership.promoteMember({ name: "n2" });
  await membership.demoteMember({ name: "n1" });
  await n2.restart();
  expect(await untilHealth(cluster, "n2", Health.HEALTHY)).toMatchObject({ role: Role.VOTER });

  expect((await cluster.status()).leader).toBe("n2");
  expect(owned).toHaveLength(keys.length);
  expect((await ownership.listKeys({})).ownerships).toEqual(owned);
  expect((await membership.updateMember(request)).receipt).toEqual(receipt);
  await cluster.sink.wipe();
  await cluster.sink.start();
  expect((await history(cluster)).slice(0, records.length)).toEqual(records);
});
