import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Store } from "./store.ts";
import { epoch, grow, recover } from "./testing/index.ts";
import { createRig, headOf } from "./testing/rig.ts";

const hashes = (records) => records.map(({ hash }) => hash);
const said = (rig, message) =>
  expect.poll(() => rig.logs.map((line) => line.message), { timeout: 10_000 }).toContain(message);

test("records from several nodes are stored once each, across a restart", async () => {
  const rig = createRig({ seeds: ["a:1", "b:1", "dead:1"] });
  const chain = grow([], 40);
  rig.serve(chain.slice(0, 10), { address: "b:1" });
  await rig.sync(chain.slice(0, 25));
  await rig.stop();
  rig.serve(chain, { address: "b:1" });
  rig.start();
  const { response } = await rig.sink.list({ request: {}, head: headOf(chain) });
  expect(response.records).toEqual(chain);
  expect(rig.follower.lag).toBe(0);
});

test("the roster's addresses are followed, and remembered when the first node is gone", async () => {
  const rig = createRig();
  const chain = grow([], 6);
  await rig.sync(chain.slice(0, 3), { addresses: ["a:1", "b:1"] });
  await rig.stop();
  rig.serve(undefined);
  await rig.start().sync(chain, { address: "b:1" });
  expect(await rig.list()).toEqual(chain);
});

test.each([
  ["of another cluster", (chain) => [grow(chain, 3), { clusterId: "other" }]],
  ["of an older generation", () => [grow([], 9), {}]],
  ["not current", (chain) => [grow(chain, 3), { current: false }]],
])("nothing is taken from a node that is %s", async (standing, offer) => {
  const rig = createRig();
  const chain = recover(grow([], 3), 3, 50n);
  await rig.sync(chain);
  await rig.stop();
  rig.serve(...offer(chain));
  rig.start();
  await said(rig, `a node is ${standing}`);
  expect(await rig.list()).toEqual(chain);
});

test("a sink that is further behind than the nodes keep records the gap", async () => {
  const rig = createRig({ kept: 10 });
  const chain = grow([], 30);
  await rig.sync(chain.slice(0, 5));
  await rig.sync(chain);
  const records = await rig.list();
  expect(records.toSpliced(5, 1)).toEqual([...chain.slice(0, 5), ...chain.slice(20)]);
  expect(records[5]).toMatchObject({
    result: "gap",
    detail: expect.stringContaining("15 records are missing, 6 to 20"),
  });
  expect(await rig.verify(chain)).toMatchObject({ intact: true, records: 15n, gaps: [records[5]] });
  const during = { time: timestampFromMs(epoch + 10_000) };
  await expect(rig.sink.voters({ request: during })).rejects.toThrow("never received records 6 to 20");

  const recovered = recover(chain, 30, 50n);
  await rig.sync(recovered);
  expect(await rig.verify(recovered)).toMatchObject({ intact: true, records: 16n, gaps: [records[5]], lostCount: 0n });
});

test("a recovery marks as lost what it left behind, even under a sequence number that it used again", async () => {
  const rig = createRig();
  const old = grow([], 20);
  await rig.sync(old);
  const replayed = grow(old.slice(0, 15), 1, { target: "never-committed" });
  const chain = grow(recover(replayed, 16, 50n), 1);
  await rig.sync(chain);
  const verdict = await rig.verify(chain);
  expect(verdict).toMatchObject({ intact: true, records: 18n, lostCount: 5n, recoveries: [chain[16]] });
  expect(hashes(verdict.lostRecords)).toEqual(hashes(old.slice(15)));
});

test("restoring a newer backup brings lost records back, also from before what the nodes keep", async () => {
  const rig = createRig({ kept: 12 });
  const old = grow([], 30);
  for (const length of [10, 20, 30]) await rig.sync(old.slice(0, length));
  const first = grow(recover(old, 8, 50n), 2);
  await rig.sync(first);
  expect((await rig.verify(first)).lostCount).toBe(22n);
  const second = recover(old, 28, 60n);
  await rig.sync(second);
  const verdict = await rig.verify(second);
  expect(verdict).toMatchObject({ intact: true, records: 29n, gaps: [] });
  expect(hashes(verdict.lostRecords)).toEqual(hashes([...first.slice(8), ...old.slice(28)]));
});

test("after any series of recoveries, exactly the records off the cluster's chain are lost", async () => {
  const step = fc.record({ from: fc.nat(), length: fc.nat(), more: fc.nat(9), restart: fc.boolean() });
  const property = fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 5 }), async (steps) => {
    const rig = createRig();
    const chains = [grow([], 12)];
    await rig.sync(chains[0]);
    for (const [turn, { from, length, more, restart }] of steps.entries()) {
      const source = chains[from % chains.length];
      chains.push(grow(recover(source, 1 + (length % source.length), BigInt(50 + turn)), more));
      if (restart) await rig.stop().then(rig.start);
      await rig.sync(chains.at(-1));
    }
    const records = await rig.list();
    expect(hashes(records).sort()).toEqual([...new Set(hashes(chains.flat()))].sort());
    expect(hashes(records.filter(({ lost }) => !lost)).sort()).toEqual(hashes(chains.at(-1)).sort());
    expect((await rig.verify(chains.at(-1))).problem).toBe("");
    await rig.stop();
  });
  await fc.assert(property, { seed: 7, numRuns: 15 });
});

test("each recent record gets one span under the span that proposed it", async () => {
  const rig = createRig();
  const old = grow(grow([], 1, { time: timestampFromMs(epoch - 1) }), 2);
  await rig.sync(old);
  await rig.sync(recover(old, 3, 50n));
  expect(rig.spans.map(({ attributes }) => attributes["audit.sequence"])).toEqual([2, 3, 4]);
  expect(rig.spans[0]).toEqual({
    name: "audit.store",
    parent: `00-${old[1].traceId}-${old[1].spanId}-01`,
    attributes: { "raft.term": 1, "raft.index": 4, "audit.sequence": 2 },
  });
});

test("a data directory that is in use, newer or a node's is refused", async () => {
  const rig = createRig();
  expect(() => new Store(rig.dataDir)).toThrow(/another process|in use/);
  await expect(rig.tamper("PRAGMA user_version = 99")).rejects.toThrow("run a newer Quorate");
  mkdirSync(join(rig.dataDir, "raft"));
  writeFileSync(join(rig.dataDir, "raft/node.db"), "");
  expect(() => new Store(rig.dataDir)).toThrow("is the data directory of a node");
});
