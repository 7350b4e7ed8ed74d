import { randomBytes } from "node:crypto";
import { create } from "@bufbuild/protobuf";
import { timestampNow } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import { AuditService, RecordSchema } from "@quorate/api/v1/audit";
import { MembershipService } from "@quorate/api/v1/membership";
import { Promotion } from "@quorate/api/v1/roster";
import { Store } from "@quorate/audit/testing";
import { expect, test } from "vitest";
import { eventually, sharedCluster } from "./harness/vitest.ts";

// The long election timeout lets a test slow the followers down without deposing the leader.
const shared = sharedCluster({
  policy: { promotion: Promotion.MANUAL },
  traces: true,
  proxies: true,
  nodeArgs: ["--election-timeout", "30s"],
});

async function list(...flags) {
  const { status, json } = await shared().json("audit", "list", ...flags);
  expect(status).toBe(0);
  return json.records;
}

async function find(filter) {
  return (await shared().client.audit.listRecords({ filter })).records;
}

/** Waits for reports, which reach the sink a moment after the caller has its answer. */
function reported(filter) {
  return eventually(() => find(filter).then((records) => records.length > 0 && records));
}

async function tokenOf(name, scopes) {
  const token = await shared().local.createToken(name, scopes);
  await eventually(() => shared().raw(MembershipService, { token }).getCaller({}));
  return token;
}

test("each command has one record that agrees with its receipt, and is there as soon as the command returns", async () => {
  const { membership, audit } = shared().client;
  const before = (await audit.listRecords({})).records;
  expect(before[0]).toMatchObject({ sequence: 1n, command: "bootstrap", oldVoters: [], newVoters: ["n1"] });
  for (const [send, command, result] of [
    [() => membership.demoteMember({ name: "n3", idempotencyKey: "once" }), "demote", "committed"],
    [() => membership.promoteMember({ name: "n3" }), "promote", "committed"],
    [() => membership.promoteMember({ name: "n3" }), "promote", "no_change"],
  ]) {
    const { term, index, oldVoters, newVoters, traceId } = (await send()).receipt;
    const { records } = await audit.listRecords({ filter: { traceId } });
    expect(records).toMatchObject([
      { actor: "admin", command, target: "n3", result, term, index, oldVoters, newVoters },
    ]);
  }
  await membership.demoteMember({ name: "n3", idempotencyKey: "once" });
  await membership.demoteMember({ name: "n3", dryRun: true });
  expect((await audit.listRecords({})).records.map(({ sequence }) => Number(sequence))).toEqual([
    1, 2, 3, 4, 5, 6, 7, 8,
  ]);
});

test("the write in the sink is a span of the command's trace", async () => {
  const cluster = shared();
  const { traceId, term, index } = (await cluster.client.membership.updateMember({ name: "n2", zone: "b" })).receipt;
  const [record] = (await cluster.client.audit.listRecords({ filter: { traceId } })).records;
  await eventually(() => {
    const spans = cluster.collector.trace(traceId);
    const stores = spans.filter(({ name }) => name === "audit.store");
    expect(stores).toMatchObject([{ service: "audit", parentSpanId: record.spanId }]);
    expect(spans.map(({ spanId }) => spanId)).toContain(record.spanId);
    const { attributes } = stores[0];
    expect(["raft.term", "raft.index", "audit.sequence"].map((name) => BigInt(attributes[name]))).toEqual([
      term,
      index,
      record.sequence,
    ]);
  });
});

test("denials and refusals are recorded, and never reach the log", async () => {
  const cluster = shared();
  const token = await tokenOf("reader", ["administration:read"]);
  const { commitIndex } = await cluster.status();
  const add = { name: "n9", address: "secret-host.example:7000" };
  await expect(cluster.raw(MembershipService, { token }).addMember(add)).rejects.toMatchObject({
    code: Code.PermissionDenied,
  });
  await expect(cluster.raw(AuditService, { token: "qrt_wrong" }).listRecords({})).rejects.toMatchObject({
    code: Code.Unauthenticated,
  });
  const { json: refusal } = await cluster.json("member", "add", "n9", cluster.process("n2").address);

  expect(await reported({ result: "refused" })).toMatchObject([
    {
      sequence: 0n,
      actor: "admin",
      command: "add",
      target: "n9",
      detail: "DUPLICATE_ADDRESS",
      traceId: refusal.traceId,
    },
  ]);
  expect(await find({ actor: "reader" })).toMatchObject([{ command: "add", result: "denied", index: 0n }]);
  expect(await find({ command: "ListRecords" })).toMatchObject([{ result: "denied" }]);
  expect((await cluster.status()).commitIndex).toBe(commitIndex);

  const { stdout } = await cluster.cli("audit", "export");
  for (const secret of ["secret-host", "127.0.0.1", "qrt_", token, cluster.token]) expect(stdout).not.toContain(secret);
});

test("history is searched by each field and by time, and says who voted then", async () => {
  const cluster = shared();
  const [demotion] = await list("--command", "demote");
  expect(await list("--index", demotion.index, "--trace-id", demotion.traceId, "--actor", "admin")).toEqual([demotion]);
  expect(await list("--since", demotion.time, "--limit", "1")).toEqual([demotion]);
  expect(await list("--until", demotion.time, "--target", "N3")).toMatchObject([
    { command: "add" },
    { command: "promote" },
  ]);
  expect(await list("--result", "gap")).toEqual([]);
  expect((await cluster.cli("audit", "list", "--command", "demote")).stdout).toMatch(/^SEQ.*\n6 .* n1,n2,n3 -> n1,n2 /);

  expect((await cluster.json("audit", "voters", demotion.time)).json.voters).toEqual(["n1", "n2"]);
  expect((await cluster.cli("audit", "voters")).stdout).toContain("Voters: n1, n2, n3");
  expect((await cluster.cli("audit", "voters", "2001-01-01")).stdout).toContain("not been founded");
  expect(await cluster.cli("audit", "list", "--since", "yesterday")).toMatchObject({ status: 2, stdout: "" });
});

test("a caller that disconnects between append and commit leaves exactly one record", async () => {
  const cluster = shared();
  const traceId = randomBytes(16).toString("hex");
  const leaving = new AbortController();
  const options = { signal: leaving.signal, headers: { traceparent: `00-${traceId}-00000000000000a1-01` } };
  for (const name of ["n2", "n3"]) cluster.network.delay(name, 700);
  try {
    const call = cluster
      .raw(MembershipService)
      .addMember({ name: "gone", address: await cluster.ports.take() }, options);
    const outcome = call.catch((error) => error.code);
    const appended = ({ name }) => name === "raft.append";
    await eventually(() => cluster.collector.trace(traceId).some(appended), { what: "the leader's append" });
    leaving.abort();
    expect(await outcome).toBe(Code.Canceled);
  } finally {
    cluster.network.heal();
  }
  await eventually(async () => (await cluster.member("gone")) !== undefined);
  await cluster.client.membership.removeMember({ name: "gone" });
  expect(await find({ target: "gone" })).toMatchObject([{ command: "add", traceId }, { command: "remove" }]);
});

test("follow prints new matches once each, across a restart of the sink", async () => {
  const cluster = shared();
  const follow = cluster.cli("audit", "follow", "--command", "update", "--json");
  const traces = () => [...follow.output.stdout.matchAll(/"traceId":"(\w+)"/g)].map(([, id]) => id);
  const update = async (zone) => (await cluster.client.membership.updateMember({ name: "n2", zone })).receipt.traceId;
  await eventually(() => follow.output.stderr.includes("waiting"));
  const sent = [await update("x")];
  await eventually(() => traces().length === 1);
  await cluster.sink.stop();
  await cluster.client.membership.promoteMember({ name: "n2" });
  sent.push(await update("y"));
  await cluster.sink.start();
  await eventually(() => traces().length >= 2);
  expect(traces()).toEqual(sent);
  follow.child.kill();
});

test("a flood of denials while the sink is away is summed up, and costs no other report", async () => {
  const cluster = shared();
  const stranger = cluster.raw(MembershipService, { token: "" });
  const other = cluster.raw(MembershipService, { token: await tokenOf("other", ["administration:read"]) });
  const chain = await find({ result: "committed" });
  await cluster.sink.stop();
  const flood = 1200;
  for (let sent = 0; sent < flood; sent += 50) {
    await Promise.allSettled(Array.from({ length: 50 }, () => stranger.getPolicy({})));
  }
  await expect(other.removeMember({ name: "n1" })).rejects.toMatchObject({ code: Code.PermissionDenied });
  await expect(cluster.client.membership.promoteMember({ name: "nobody" })).rejects.toThrow("nobody");
  await cluster.sink.start();
  expect(await reported({ actor: "other" })).toMatchObject([{ result: "denied", command: "remove" }]);
  expect(await reported({ target: "nobody" })).toMatchObject([{ result: "refused" }]);
  await eventually(async () => {
    const records = await find({ command: "GetPolicy" });
    expect(records.reduce((sum, { detail }) => sum + (Number.parseInt(detail, 10) || 1), 0)).toBe(flood);
    expect(records.length).toBeLessThan(220);
  });
  expect(await find({ result: "committed" })).toEqual(chain);
});

test("a listing pages through more records than a page holds", async () => {
  const { sink } = shared();
  await sink.stop();
  const store = new Store(sink.dataDir);
  const denial = create(RecordSchema, { time: timestampNow(), actor: "many", result: "denied" });
  store.transaction(() => {
    for (let count = 0; count < 1001; count++) store.insert(denial);
  });
  store.close();
  await sink.start();
  await reported({ actor: "many" });
  expect(await list("--actor", "many")).toHaveLength(1001);
});

test("an export holds every record, as JSON Lines or as CSV", async () => {
  const cluster = shared();
  const records = await list();
  const lines = (await cluster.cli("audit", "export")).stdout.trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toEqual(records);
  const [header, ...rows] = (await cluster.cli("audit", "export", "--format", "csv")).stdout.trimEnd().split("\r\n");
  expect(header).toMatch(/^sequence,time,actor,command,target,result,term,index,/);
  expect(rows.map((row) => row.split(",")[0])).toEqual(records.map(({ sequence }) => sequence));
});

test("without a quorum history is still listed, and verify says that it could not compare", async () => {
  const cluster = shared();
  const chain = await find({ result: "committed" });
  await Promise.all([cluster.process("n2").kill(), cluster.process("n3").kill()]);
  expect(await find({ result: "committed" })).toEqual(chain);
  expect(await cluster.cli("audit", "verify")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("could not be compared"),
  });
});

test("an authority that starts with no node to ask does not take the cluster for an old one", async () => {
  const cluster = shared();
  await Promise.all([cluster.process("n1").kill(), cluster.authority.kill()]);
  await cluster.authority.start();
  const search = cluster.raw(AuditService).listRecords({ filter: { subject: "n1" } });
  await expect(search).rejects.toThrow("no node answers this authority");
});
