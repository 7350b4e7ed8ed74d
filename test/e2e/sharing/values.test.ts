import { EventKind, OwnershipService } from "@quorate/api/v1/ownership";
import { describe, expect, test } from "vitest";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import { connect, hold, joinLine } from "../leases/support.ts";
import { mint } from "../testing/access.ts";
import { aborted, bytes, collect, refusalOf } from "./support.ts";

const shared = sharedCluster({ nodes: 1 });
const ttl = 240_000;

test("an observer sees each holder and value in turn, also across a restart of its authority", async () => {
  const client = await connect(shared());
  const observer = collect((options) => client.observe("leader", options));
  await observer.has(1);
  await client.ownership.acquireLease({ name: "leader2", holder: "neighbour", ttl: { seconds: 60n } });
  const lease = await client.acquire("leader", { ttl, value: "10.0.0.7:80" });
  await observer.has(2);
  await shared().authority.kill();
  await shared().authority.start();
  await lease.setValue("é");
  await lease.release();
  await observer.has(4);
  expect(observer.seen.map((each) => each?.value)).toEqual([undefined, "10.0.0.7:80", "é", undefined]);
  expect(await refusalOf(lease.setValue("late"))).toMatchObject({ reason: "STALE_EPOCH" });
});

test("an observer whose changes are no longer kept goes on from the present", async () => {
  const client = await connect(shared());
  const { revision } = await client.ownership.listLeases({});
  await client.acquire("old", { ttl, value: "first" }).then((lease) => lease.setValue("present"));
  const value = new Uint8Array(16 << 10);
  await Promise.all(Array.from({ length: 2100 }, () => client.ownership.putRecord({ name: "filler", value })));
  const raw = shared().raw(OwnershipService);
  const observer = collect((options) => raw.observeLease({ name: "old", afterRevision: revision }, options));
  await observer.has(1);
  expect(Buffer.from(observer.seen[0].lease.value).toString()).toBe("present");
});

test("a watch is sent the new kinds of event only if it names them, and can take one name", async () => {
  const { ownership } = await connect(shared());
  const { revision: afterRevision } = await ownership.listLeases({});
  const lease = { holder: "h", ttl: { seconds: 60n } };
  await ownership.putRecord({ name: "w/a", value: bytes("1") });
  await ownership.putRecord({ name: "w/ab" });
  await ownership.acquireLease({ ...lease, name: "w/pool", limit: 2 });
  await ownership.acquireLease({ ...lease, name: "w/a" });
  const raw = shared().raw(OwnershipService);
  async function kindsIn(request) {
    const watch = collect((options) => raw.watch({ afterRevision, ...request }, options));
    await eventually(() => watch.seen.at(-1)?.revision === afterRevision + 4n);
    return watch.seen.flatMap(({ events }) => events.map(({ kind }) => EventKind[kind]));
  }
  expect(await kindsIn({ prefix: "w/" })).toEqual(["ACQUIRED"]);
  const kinds = [EventKind.RECORD_PUT, EventKind.PERMIT_ACQUIRED, EventKind.ACQUIRED];
  expect(await kindsIn({ name: "w/a", kinds })).toEqual(["RECORD_PUT", "ACQUIRED"]);
});

test("a semaphore lets its limit work at once, in the order of their coming", async () => {
  const client = await connect(shared());
  const [started, epochs] = [[], new Set()];
  let [running, most] = [0, 0];
  const work = (number) => async (permit) => {
    started.push(number);
    most = Math.max(most, ++running);
    expect(await client.ownership.checkLease({ name: "pool", epoch: permit.epoch })).toMatchObject({ current: true });
    epochs.add(permit.epoch);
    running--;
  };
  const callers = Array.from({ length: 40 }, (_, number) => number);
  await Promise.all(callers.map((number) => client.withPermit("pool", { limit: 3, ttl }, work(number))));
  expect([most, epochs.size, started]).toEqual([3, 40, callers]);
  expect((await refusalOf(client.withPermit("pool", { ttl }, () => {}))).message).toContain("limit must be");
  expect((await refusalOf(client.withPermit("pool", { ttl, limit: "3" }, () => {}))).message).toContain("not '3'");
});

test("a revoked lease tells its holder, stays until the work has stopped, and is audited", async () => {
  const cluster = shared();
  const client = await connect(cluster);
  const holder = await client.acquire("revoked", { ttl: 6000 });
  const waiter = await joinLine(cluster, 1, () => hold(client, "revoked", { ttl, holder: "next" }));
  const { effect } = await client.ownership.revokeLease({ lease: "revoked", now: true, dryRun: true });
  expect(effect.warnings).toEqual([expect.stringContaining("beside the next one")]);
  await client.ownership.revokeLease({ lease: "revoked" });
  const { lease } = await client.ownership.getLease({ name: "revoked" });
  expect(lease).toMatchObject({ epoch: holder.epoch, revoked: true, waiters: ["next"] });
  await aborted(holder.signal);
  expect(holder.signal.reason.message).toContain("revoked");
  await holder.release();
  expect((await client.ownership.getLease({ name: "revoked" })).lease.holder).toBe("next");
  await waiter.finish();
  const filter = { command: "revoke-lease" };
  await eventually(async () =>
    expect((await client.audit.listRecords({ filter })).records).toMatchObject([{ target: "revoked", actor: "admin" }]),
  );
});

describe.each([
  ["batched", {}],
  ["alone", { headers: { "x-any": "1" } }],
])("a fence that the encoder would drop is refused, %s", (_, options) => {
  const stale = { subject: { case: "lease", value: "unheld" }, epoch: 1n };
  const put = (extra) => ({ operations: [{ kind: { case: "putRecord", value: { name: "fenced", ...extra } } }] });

  test.each([
    ["putRecord", { name: "fenced", conditions: stale }, "conditions must be an array, each item a Condition, not {"],
    ["deleteRecord", { name: "fenced", conditions: new Set([stale]) }, "conditions must be an array"],
    ["putRecord", { name: "fenced", condition: stale }, "condition is not a field"],
    ["putRecord", { name: "fenced", expected_version: 9n }, "there are name, value, expectedVersion,"],
    ["transact", { ...put(), conditions: stale }, "conditions must be an array"],
    ["transact", { ...put(), conditions: [{ lease: "unheld" }] }, "conditions[0].lease is not a field"],
    ["transact", JSON.stringify(put()), "the request must be a plain object, not the string"],
    ["transact", put().operations, "the request must be a plain object, not ["],
    ["transact", Promise.resolve(put()), "the request must be a plain object, not Promise"],
    ["putRecord", { name: "fenced", conditions: [Promise.resolve(stale)] }, "conditions[0] must be a Condition"],
    ["transact", put({ conditions: stale }), "operations[0].kind.value.conditions must be an array"],
    ["transact", put({ version: 9n }), "operations[0].kind.value.version is not a field"],
    [
      "transact",
      { operations: [{ kind: { ...put().operations[0].kind, conditions: [stale] } }] },
      "kind.conditions is not",
    ],
    ["transact", put({ value: "text" }), "operations[0].kind.value.value must be a Uint8Array, not the string 'text'"],
    ["putRecord", { name: "fenced", value: new Uint16Array(2), expectedVersion: 1n }, "value must be a Uint8Array"],
    ["putRecord", { name: "fenced", value: new ArrayBuffer(8) }, "value must be a Uint8Array"],
    ["putRecord", { name: "fenced", conditions: [{ ...stale, epoch: undefined }] }, "conditions[0].epoch must be"],
    ["putRecord", { name: "fenced", conditions: [{ ...stale, epoch: "" }] }, "conditions[0].epoch must be"],
    ["putRecord", { name: "fenced" }, "conditions belongs in the request", { conditions: [stale] }],
  ])("%s of %o", async (call, request, words, misplaced = {}) => {
    const { ownership } = shared().client;
    const { record } = await ownership.putRecord({ name: "fenced", condition: undefined });
    expect(await refusalOf(ownership[call](request, { ...options, ...misplaced }))).toMatchObject({
      reason: "INVALID_REQUEST",
      message: expect.stringContaining(words),
    });
    expect((await ownership.getRecord({ name: "fenced" })).record.version).toBe(record.version);
  });
});

test("releaseLease takes a whole lease, and ignores the fields that it has no use for", async () => {
  const { ownership } = shared().client;
  const { lease } = await ownership.acquireLease({ name: "whole", holder: "h", ttl: { seconds: 5n } });
  await ownership.releaseLease(lease, { headers: { "x-any": "1" } });
  expect((await ownership.listLeases({ prefix: "whole" })).leases).toEqual([]);
});

test("a token's prefix covers every name that the new calls touch", async () => {
  const scopes = ["ownership:read", "ownership:write"];
  const client = await connect(shared(), { token: await mint(shared(), "team", scopes, { prefix: "team/" }) });
  const { ownership } = client;
  const conditions = [{ subject: { case: "lease", value: "other" } }];
  const calls = [
    ownership.putRecord({ name: "other" }),
    ownership.putRecord({ name: "team/r", conditions }),
    ownership.getRecord({ name: "other" }),
    ownership.listRecords({ prefix: "other" }),
    ownership.transact({ operations: [{ kind: { case: "deleteRecord", value: { name: "team/r", conditions } } }] }),
    ownership.getGroup({ group: "other" }),
    ownership.saveCheckpoint({ group: "other", epoch: 1n }),
    ownership.revokeLease({ lease: "team/l" }),
    collect((options) => ownership.watch({ name: "other" }, options)).ended.then((error) => Promise.reject(error)),
    collect((options) => client.observe("other", options)).ended.then((error) => Promise.reject(error)),
  ];
  const reasons = await Promise.all(calls.map(async (call) => (await refusalOf(call))?.reason));
  expect(reasons).toEqual(calls.map(() => "PERMISSION_DENIED"));
  await shared().client.ownership.putRecord({ name: "hidden" });
  await ownership.putRecord({ name: "team/r" });
  expect((await ownership.listRecords({})).records).toMatchObject([{ name: "team/r" }]);
});
