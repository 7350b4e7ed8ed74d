import { cpSync, createReadStream, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { create, fromBinary, fromJson } from "@bufbuild/protobuf";
import { BatchSchema } from "@quorate/api/storage/v1/log";
import { ListRecordsRequestSchema, ListRecordsResponseSchema } from "@quorate/api/v1/audit";
import { listRecords, Store, verifyChain } from "@quorate/audit/testing";
import { readBackup, survey } from "@quorate/node/logic";
import { apply, digestState, emptyState, payloadOf } from "@quorate/state";
import { dump } from "@quorate/state/testing/machine";
import { openDisk } from "@quorate/storage";
import { expect, onTestFinished, test } from "vitest";
import { bundlePath, quorate, repositoryRoot } from "../harness/index.ts";
import { scratchDirectory } from "../testing/access.ts";

// No service is started on these, since it would dial the ports that they name.
const fixtures = join(repositoryRoot, "test/released/fixtures");
const read = (path) => JSON.parse(readFileSync(join(fixtures, path), "utf8"));
const { kept: retryResults, keptSize: retryResultCount, ...sameNames } = read("expected/state.json");
// In memory, a name now has a list of grants, since a semaphore has several.
const grants = sameNames.grants.map(([name, grant]) => [name, [grant]]);
const releasedState = { ...sameNames, grants, retryResults, retryResultCount };

function copyOf(name) {
  const copy = join(scratchDirectory(), name);
  cpSync(join(fixtures, name), copy, { recursive: true });
  return copy;
}

async function openNode() {
  const disk = await openDisk(copyOf("node"), new URL("disk-worker.mjs", pathToFileURL(bundlePath())));
  onTestFinished(() => disk.close());
  return disk;
}

async function replayed(disk) {
  const state = emptyState();
  for (const entry of await disk.readEntries(0)) apply(state, entry);
  return state;
}

async function surveyed(disk) {
  const found = await survey(disk, { info() {}, warn: expect.unreachable });
  return { ...found, snapshotIndex: Number(found.stored.snapshots[0].index) };
}

async function json(...args) {
  const { status, stdout, stderr } = await quorate([...args, "--json"]);
  expect(status, stdout + stderr).toBe(0);
  return JSON.parse(stdout);
}

test("the node has rows of every kind, and unknown fields and commands on both sides of its snapshot", async () => {
  const disk = await openNode();
  const { snapshotIndex } = await surveyed(disk);
  const batches = (await disk.readEntries(0)).flatMap((entry) => {
    const { kind } = payloadOf(entry);
    if (kind.case !== "batch") return [];
    return [{ late: entry.index > snapshotIndex, ...fromBinary(BatchSchema, kind.value, { recursionLimit: 200 }) }];
  });
  for (const late of [false, true]) {
    const commands = batches.filter((batch) => batch.late === late).flatMap((batch) => batch.commands);
    expect(commands.some(({ kind, $unknown }) => !kind.case && $unknown)).toBe(true);
    expect(commands.some(({ kind }) => kind.value?.ttl?.$unknown)).toBe(true);
  }
  expect(Object.keys(releasedState).filter((name) => releasedState[name].length === 0)).toEqual([]);
  expect(new Set(retryResults.map(([, { fingerprint }]) => fingerprint === "")).size).toBe(2);
});

test("replaying the node's whole log gives the state that the released build reached", async () => {
  expect(dump(await replayed(await openNode()))).toMatchObject(releasedState);
});

test("so does its snapshot and the log after it, with the same digest", async () => {
  const disk = await openNode();
  const { state, snapshotIndex, last } = await surveyed(disk);
  expect([snapshotIndex > 0, snapshotIndex < last.index]).toEqual([true, true]);
  expect(dump(state)).toMatchObject(releasedState);
  const digestOf = (each) => {
    const work = digestState(each, 1000);
    for (let next = work.next(); ; next = work.next()) if (next.done) return next.value;
  };
  expect(digestOf(state)).toBe(digestOf(await replayed(disk)));
});

test("the backup holds that state too", async () => {
  const { state } = await readBackup(createReadStream(join(fixtures, "backup")), "backup");
  expect(dump(state)).toMatchObject(releasedState);
});

test("the sink's database has every record, and its chain is intact", async () => {
  const store = new Store(copyOf("sink"));
  onTestFinished(() => store.close());
  const { records } = fromJson(ListRecordsResponseSchema, read("expected/records.json"));
  expect(records.map(({ result }) => result)).toEqual(expect.arrayContaining(["committed", "refused"]));
  expect(listRecords(store, create(ListRecordsRequestSchema)).records).toEqual(records);
  const head = { ...records.findLast(({ sequence }) => sequence > 0n), clusterId: read("report.json").clusterId };
  const verdict = await verifyChain(store, { kept: 1000n, read: async () => undefined }, head);
  expect(verdict).toMatchObject({ intact: true, compared: true, records: head.sequence, gaps: [] });
});

test("the principals file lists the same tokens", async () => {
  expect(await json("token", "list", "--credentials", fixtures)).toMatchObject(read("expected/principals.json"));
});

test("the node gets the same report, and the released report gives the same plan", async () => {
  expect(await json("recover", "inspect", "--data-dir", copyOf("node"))).toMatchObject(read("report.json"));
  const plan = await json("recover", "plan", join(fixtures, "report.json"), "--out", join(scratchDirectory(), "peers"));
  expect(plan).toMatchObject(read("expected/plan.json"));
});
