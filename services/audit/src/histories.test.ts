import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { Code } from "@connectrpc/connect";
import { epochPast } from "@quorate/state";
import { expect, test } from "vitest";
import { grow, recover } from "./testing/index.ts";
import { createRig, headOf } from "./testing/rig.ts";

const first = grow([], 20);
const second = grow([], 4, { generation: 50n, actor: "founder" });
const onChain = (records) => records.filter(({ sequence, lost }) => sequence > 0n && !lost);

async function switched(options) {
  const rig = createRig(options);
  for (const length of [10, 20]) await rig.sync(first.slice(0, length));
  await rig.sync(second, { clusterId: "d" });
  return rig;
}

test("a cluster with a higher generation is followed, and the other history is set aside", async () => {
  const rig = await switched();
  await rig.stop().then(rig.start);
  expect(await rig.list()).toMatchObject([
    ...second,
    { result: "switched", detail: expect.stringMatching(/c, .* 20 .* d$/) },
  ]);
  expect(await rig.list({ clusterId: "c" })).toEqual(first);
  expect(await rig.verify(second)).toMatchObject({
    intact: true,
    records: 4n,
    clusterId: "d",
    setAsideClusterIds: ["c"],
  });
  expect(await rig.verify(second, { clusterId: "c" })).toMatchObject({ intact: true, records: 20n, compared: false });
  await expect(rig.list({ clusterId: "../c" })).rejects.toMatchObject({ code: Code.InvalidArgument });
});

test("a cluster that is restored gets its history back, with more than the nodes keep", async () => {
  const rig = await switched({ kept: 10 });
  const restored = recover(first, 18, 60n);
  await rig.sync(restored);
  expect(onChain(await rig.list())).toEqual(restored);
  expect(await rig.verify(restored)).toMatchObject({
    intact: true,
    lostCount: 2n,
    gaps: [],
    setAsideClusterIds: ["d"],
  });
  expect(onChain(await rig.list({ clusterId: "d" }))).toEqual(second);
});

test("a history that was damaged before it was set aside stays so", async () => {
  const rig = createRig();
  await rig.sync(first);
  await rig.tamper("DELETE FROM records WHERE sequence = 6");
  await rig.sync(second, { clusterId: "d" });
  expect((await rig.verify(second)).intact).toBe(true);
  expect(await rig.verify(second, { clusterId: "c" })).toMatchObject({ intact: false, firstBadSequence: 6n });
});

test("a switch that stopped between its two moves is finished at the next start", async () => {
  const rig = await switched();
  await rig.stop();
  rig.serve(undefined);
  mkdirSync(join(rig.dataDir, "cluster-d"), { recursive: true });
  renameSync(join(rig.dataDir, "audit.db"), join(rig.dataDir, "cluster-d/audit.db"));
  expect(await rig.start().verify()).toMatchObject({ intact: true, clusterId: "d", setAsideClusterIds: ["c"] });
});

test("a stranger is not followed, whatever its generation, while a node of the cluster answers", async () => {
  const rig = createRig({ seeds: ["b:1", "a:1"] });
  await rig.sync(first);
  await rig.stop();
  rig.serve(second, { address: "b:1", clusterId: "d" });
  await rig.start().follower.reach(headOf(second), 1200);
  expect(await rig.list()).toEqual(first);
  rig.serve(undefined);
  await expect.poll(async () => onChain(await rig.list()), { timeout: 10_000 }).toEqual(second);
});

test("a stream ends when the sink switches", async () => {
  const rig = createRig();
  await rig.sync(first);
  const stream = rig.sink.follow({ request: {} })[Symbol.asyncIterator]();
  await stream.next();
  const ended = stream.next().catch((error) => error);
  await rig.sync(second, { clusterId: "d" });
  expect(await ended).toMatchObject({ code: Code.OutOfRange });
});

test.each([
  ["a lower generation", { generation: 40n, clusterId: "d" }],
  ["another cluster of the same generation", { generation: 50n, clusterId: "e" }],
])("verify fails against the head of %s, and gives the epoch to restore with", async (_, lineage) => {
  const rig = await switched();
  const { response } = await rig.sink.verify({ head: { ...headOf(second), ...lineage } });
  const problem = expect.stringContaining(`--min-epoch ${epochPast(50n)}`);
  expect(response).toMatchObject({ intact: false, minEpoch: epochPast(50n), problem });
});
