import { join } from "node:path";
import { Code } from "@connectrpc/connect";
import { AuditService } from "@quorate/api/v1/audit";
import { Reason, RefusalSchema } from "@quorate/api/v1/errors";
import { MembershipService } from "@quorate/api/v1/membership";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { revokeToken } from "@quorate/authority/tokens";
import { SendQueue } from "@quorate/runtime";
import { expect, onTestFinished, test } from "vitest";
import { eventually, sharedCluster } from "./harness/vitest.ts";
import { attempt, mint, opened, post } from "./testing/access.ts";

const cluster = sharedCluster({ nodes: 1, traces: true });
const both = ["ownership:read", "ownership:write"];
const query = (key) => ({ kind: { case: "key", value: key } });
const assign = (key) => ({ kind: { case: "assign", value: { key, home: "n1" } } });

/** An Execute stream that stays open, with these requests sent. */
async function execute(token, ...requests) {
  const queue = new SendQueue({ limit: 10_000, batchLimit: 1 });
  onTestFinished(() => queue.close());
  for (const request of requests) queue.push(request);
  const client = cluster().raw(OwnershipService, { token });
  return { queue, ...(await opened(client.execute(queue.messages(([request]) => request)))) };
}

async function openEveryStream(token) {
  const raw = (service) => cluster().raw(service, { token });
  const streams = await Promise.all([
    opened(raw(MembershipService).watchStatus({})),
    opened(raw(OwnershipService).watch({})),
    opened(raw(AuditService).followRecords({})),
    execute(token, { queries: [query("k")] }),
  ]);
  return streams.map(({ ended }) => ended);
}

test("revoking a token ends its open streams, and nobody else's", async () => {
  const others = await opened(cluster().raw(OwnershipService).watch({ prefix: "after-revocation" }));
  const ends = await openEveryStream(await mint(cluster(), "revoked", ["administration:read", "ownership:read"]));
  await revokeToken(join(cluster().local.credentials, "authority"), "revoked");
  expect(await Promise.all(ends)).toEqual(Array(4).fill("Unauthenticated"));
  await cluster().client.ownership.assignKey({ key: "after-revocation", home: "n1" });
  await eventually(() => others.messages.some(({ events }) => events.length > 0));
});

test("a token's expiry ends its open streams, and denies new calls", async () => {
  const expires = new Date(Date.now() + 4000).toISOString();
  const token = await mint(cluster(), "brief", ["administration:read", "ownership:read"], { expires });
  expect(await Promise.all(await openEveryStream(token))).toEqual(Array(4).fill("Unauthenticated"));
  expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(expires));
  expect((await post(cluster().url, "MembershipService/GetCaller", token)).json.code).toBe("unauthenticated");
});

test("a prefix bounds every call that names a key or a lease", async () => {
  const token = await mint(cluster(), "team", [...both, "administration:read"], { prefix: "team/" });
  const client = cluster().raw(OwnershipService, { token });
  const named = OwnershipService.methods.filter(({ input }) => input.field.key ?? input.field.name);
  expect(named).toHaveLength(18);
  const { presence } = await client.openPresence({ holder: "h", ttl: { seconds: 60n } });
  for (const method of named) {
    const request = (name) => ({
      key: name,
      name,
      home: "n1",
      holder: "h",
      epoch: 1n,
      ttl: { seconds: 1n },
      presence,
      claim: 1n,
    });
    expect(await attempt(client, method, request("teams/x")), method.name).toBe("PermissionDenied");
    expect(await attempt(client, method, request("team/x")), method.name).toMatch(
      /^(OK|NotFound|Aborted|FailedPrecondition)$/,
    );
  }
  const membership = cluster().raw(MembershipService, { token });
  expect(await attempt(membership, MembershipService.method.backup)).toBe("PermissionDenied");
});

test("a list or a watch is narrowed to the token's prefix, and one outside it is denied", async () => {
  const client = cluster().raw(OwnershipService, { token: await mint(cluster(), "m", both, { prefix: "m/" }) });
  const watch = await opened(client.watch({}));
  for (const name of ["l/1", "m/1", "n/1", "m/2"]) {
    await cluster().client.ownership.acquireLease({ name, holder: "h", ttl: { seconds: 60n } });
    await cluster().client.ownership.assignKey({ key: name, home: "n1" });
  }
  const keys = async (request) => (await client.listKeys(request)).ownerships.map(({ key }) => key);
  expect(await keys({})).toEqual(["m/1", "m/2"]);
  expect(await keys({ prefix: "m/2" })).toEqual(["m/2"]);
  expect(await keys({ pageToken: "l/1" })).toEqual(["m/1", "m/2"]);
  expect(await keys({ pageToken: "n/1" })).toEqual([]);
  expect((await client.listLeases({ prefix: "m" })).leases.map(({ name }) => name)).toEqual(["m/1", "m/2"]);
  const seen = () => watch.messages.flatMap(({ events }) => events).map((e) => e.ownership?.key ?? e.lease.name);
  await expect.poll(seen, { timeout: 10_000 }).toEqual(["m/1", "m/1", "m/2", "m/2"]);
  for (const method of ["listKeys", "listLeases", "watch"]) {
    expect(await attempt(client, OwnershipService.method[method], { prefix: "n/" })).toBe("PermissionDenied");
  }
});

test("each request on a stream is checked for its scope and every item's prefix", async () => {
  const session = (sequence) => ({ id: "prefixed-session", sequence, floor: 1n });
  const { messages } = await execute(
    await mint(cluster(), "writer", ["ownership:write"], { prefix: "w/" }),
    { id: 1n, session: session(1n), commands: [assign("w/1"), assign("x/1")] },
    { id: 2n, queries: [query("w/1")] },
    { id: 3n, session: session(2n), commands: [assign("w/2")] },
  );
  await eventually(() => messages.length === 3);
  expect(messages.toSorted((a, b) => Number(a.id - b.id))).toMatchObject([
    { missingScope: "ownership:write beyond the token's prefix", results: [] },
    { missingScope: "ownership:read", results: [] },
    { missingScope: "", results: [{ created: true }], generation: 1n },
  ]);
  const { ownerships } = await cluster().client.ownership.listKeys({});
  expect(ownerships.map(({ key }) => key).filter((key) => /^[wx]\//.test(key))).toEqual(["w/2"]);
});

test("a stream answers more requests than it runs at once, and refuses an oversized one", async () => {
  const many = Array.from({ length: 500 }, (_, id) => ({ id: BigInt(id), queries: [query("k")] }));
  const { queue, messages, ended } = await execute(cluster().token, ...many);
  // Requests that arrive in one read with an oversized one are refused with it.
  await eventually(() => messages.length >= 500);
  queue.push({ queries: [query("k".repeat(2 ** 20))] });
  expect(await ended).toBe("ResourceExhausted");
  expect(new Set(messages.map(({ id }) => id)).size).toBe(500);
});

test("answers carry the generation, and a deadline brings the authority's own refusal", async () => {
  const { headers, json } = await post(cluster().url, "OwnershipService/GetKey", cluster().token, { key: "none" });
  expect([headers.get("quorate-generation"), json.code]).toEqual(["1", "not_found"]);
  const client = cluster().raw(OwnershipService);
  const request = { name: "busy", holder: "h", ttl: { seconds: 60n }, wait: true };
  await client.acquireLease(request);
  const error = await client.acquireLease(request, { timeoutMs: 3000 }).catch((reason) => reason);
  expect(error.findDetails(RefusalSchema)).toMatchObject([{ reason: Reason.LEASE_HELD, holder: "h" }]);
});

test("denials and refusals are audited, logged and traced with no address or token, and dry runs are not audited", async () => {
  const { authority, collector, client } = cluster();
  const token = await mint(cluster(), "viewer", ["administration:read"]);
  const [viewer, admin] = [cluster().raw(MembershipService, { token }), cluster().raw(MembershipService)];
  const address = "127.0.0.1:1";
  const fails = (call, code) => expect(call).rejects.toMatchObject({ code });
  await fails(admin.promoteMember({ name: "rehearsed", dryRun: true }), Code.NotFound);
  await fails(viewer.addMember({ name: "n9", address }), Code.PermissionDenied);
  await fails(admin.addMember({ name: address, address: "n9" }), Code.InvalidArgument);
  const refused = await admin.promoteMember({ name: "Ghost" }).catch((error) => error.findDetails(RefusalSchema)[0]);

  const records = await eventually(async () => {
    const { records } = await client.audit.listRecords({});
    return records.at(-1).traceId === refused.traceId && records;
  });
  expect(records.slice(-3)).toMatchObject([
    { actor: "viewer", command: "add", target: "", result: "denied", detail: "needs administration:write" },
    { actor: "admin", command: "add", target: "", result: "refused", detail: "INVALID_REQUEST" },
    { actor: "admin", command: "promote", target: "ghost", result: "refused", detail: "UNKNOWN_MEMBER" },
  ]);
  expect(records.map(({ target }) => target)).not.toContain("rehearsed");

  const { traceId } = records.at(-3);
  await eventually(() => collector.trace(refused.traceId).some(({ parentSpanId }) => parentSpanId === ""));
  const [authorize, root] = collector.trace(traceId);
  expect(root).toMatchObject({ name: "quorate.v1.MembershipService/AddMember", error: "permission_denied" });
  expect(authorize).toMatchObject({ name: "authorize", parentSpanId: root.spanId });
  expect(authority.logs.find((line) => line.includes(traceId))).toContain('"msg":"denied"');
  const written = JSON.stringify([collector.spans, authority.logs]);
  for (const secret of [`${address}"`, `${address}\\`, token, cluster().token]) expect(written).not.toContain(secret);
});
