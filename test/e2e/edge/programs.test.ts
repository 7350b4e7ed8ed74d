import { AsyncLocalStorage } from "node:async_hooks";
import { randomBytes } from "node:crypto";
import { createRequire } from "node:module";
import { join } from "node:path";
import { type Client, createClient } from "@quorate/client";
import { SignJWT } from "jose";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { eventually, repositoryRoot, sharedCluster, testCluster } from "../harness/vitest.ts";
import { post } from "../testing/access.ts";
import { startIssuer } from "../testing/issuer.ts";
import { codesOf, oneNode, sdk, times } from "./support.ts";

// The real API, from a package that depends on it. The SDK must find it without importing it.
const { context, ROOT_CONTEXT, trace } = createRequire(join(repositoryRoot, "libs/runtime/"))("@opentelemetry/api");

describe("on one cluster", () => {
  const shared = sharedCluster({ ...oneNode, traces: true });

  test.each([
    [{ ttl: 5000 }, "ttl must be a Duration, such as { seconds: 5n }, not the number 5000"],
    [{ ttl: [] }, "ttl must be a Duration, such as { seconds: 5n }, not []"],
    [{ ttl: "5s" }, "ttl must be a Duration, such as { seconds: 5n }, not the string '5s'"],
    [{ ttl: { seconds: 1.5 } }, "ttl.seconds must be a bigint that fits in 64 bits, not the number 1.5"],
    [
      { ttl: { nanos: 2 ** 40 } },
      "ttl.nanos must be a whole number that fits in 32 bits, not the number 1099511627776",
    ],
  ])("a call with %o fails alone, and names the field", async (wrong, message) => {
    const { ownership } = shared().client;
    const acquire = (extra) =>
      ownership.acquireLease({ name: randomBytes(8).toString("hex"), holder: "h", ttl: { seconds: 5n }, ...extra });
    expect(await Promise.allSettled([acquire(), acquire(wrong), acquire()])).toMatchObject([
      { status: "fulfilled" },
      { reason: { reason: "INVALID_REQUEST", message } },
      { status: "fulfilled" },
    ]);
  });

  test("a request that is no object is an empty one, as with `prefix && { prefix }`", async () => {
    const { ownership } = shared().client;
    await ownership.assignKey({ key: "listed", home: "n1" });
    expect((await ownership.listKeys("")).ownerships.map(({ key }) => key)).toContain("listed");
  });

  test.each(["OwnershipService/Watch", "OwnershipService/Execute"])(
    "%s as plain JSON says how to call it",
    async (rpc) => {
      const { status, json } = await post(shared().url, rpc, shared().token);
      expect(status).toBe(415);
      expect(json.message).toMatch(/is a streaming RPC.*application\/connect\+json.*grpcurl/);
    },
  );

  test("`await using` closes a client", async () => {
    let escaped: Client;
    {
      await using client = createClient({ urls: shared().urls, token: shared().token });
      await client.membership.getStatus({});
      escaped = client;
    }
    await expect(escaped.membership.getStatus({})).rejects.toMatchObject({ reason: "CANCELED" });
  });

  test("a hook hears of a failover and a retry, and harms nothing by throwing", async () => {
    const urls = [`http://${await shared().ports.take()}`, shared().url];
    const onEvent = vi.fn(() => Promise.reject(new Error("later"))).mockImplementationOnce(() => JSON.parse("now"));
    await sdk(shared(), { urls, onEvent }).ownership.assignKey({ key: "hooked", home: "n1" });
    expect(onEvent.mock.calls.flat()).toMatchObject([
      { kind: "failover", from: urls[0], to: urls[1] },
      { kind: "retry", url: urls[0], failures: 1, error: { reason: "AUTHORITY_UNREACHABLE" } },
    ]);
  });

  test("calls continue the program's active span, and unsampled ones still share a batch", async () => {
    const storage = new AsyncLocalStorage();
    context.setGlobalContextManager({
      active: () => storage.getStore() ?? ROOT_CONTEXT,
      with: (active, run) => storage.run(active, run),
      disable() {},
    });
    onTestFinished(() => context.disable());
    async function inSpan(traceFlags, call) {
      const span = { traceId: randomBytes(16).toString("hex"), spanId: randomBytes(8).toString("hex"), traceFlags };
      await context.with(trace.setSpanContext(ROOT_CONTEXT, span), call);
      return span;
    }
    const { ownership } = sdk(shared());
    const assign = () => ownership.assignKey({ key: randomBytes(8).toString("hex"), home: "n1" });

    const batches = async () => (await codesOf(shared().authority, "ExecuteRequest")).ok ?? 0;
    const before = await batches();
    await Promise.all(times(100, () => inSpan(0, assign)));
    expect(await batches()).toBe(before + 1);

    const calls = [
      assign,
      assign,
      () => ownership.getKey({ key: "none" }).catch(() => {}),
      () => ownership.listKeys({}),
    ];
    for (const { traceId, spanId } of await Promise.all(calls.map((call) => inSpan(1, call)))) {
      const continues = (span) => span.traceId === traceId && span.parentSpanId === spanId;
      await eventually(() => shared().collector.spans.some(continues), { timeoutMs: 10_000 });
    }
  });
});

test("with `discover: false` a client keeps to its URLs", async () => {
  const cluster = await testCluster({ ...oneNode, authorities: 2 });
  await cluster.client.membership.updateMember({ name: "n1", controlEndpoint: cluster.urls[1] });
  await eventually(async () => (await cluster.client.membership.getCaller({})).controlEndpoints.length === 1);
  const [kept, roaming] = [false, true].map((discover) => sdk(cluster, { urls: [cluster.url], discover }).membership);
  for (let round = 0; round < 3; round++) await Promise.all([kept.getStatus({}), roaming.getStatus({})]);
  await cluster.authority.kill();
  expect((await roaming.getStatus({})).leader).toBe("n1");
  await expect(kept.getStatus({}, { timeoutMs: 600 })).rejects.toMatchObject({ reason: "AUTHORITY_UNREACHABLE" });
});

test("a token function carries a lease, a watch and every call over the expiry of its tokens", async () => {
  const issuer = await startIssuer();
  const cluster = await testCluster({
    ...oneNode,
    authorityArgs: [...oneNode.authorityArgs, "--oidc-issuer", issuer.url, "--oidc-audience", "quorate"],
  });
  let current = { exp: 0, jwt: "" };
  // It keeps each token to its very end, so some calls go out with one that has expired.
  async function token() {
    if (Date.now() < current.exp * 1000) return current.jwt;
    const exp = Math.ceil(Date.now() / 1000) + 2;
    const claims = { iss: issuer.url, aud: "quorate", sub: "app", exp, scope: "ownership:read ownership:write" };
    const { kid, privateKey } = issuer.keys[0];
    current = { exp, jwt: await new SignJWT(claims).setProtectedHeader({ alg: "ES256", kid }).sign(privateKey) };
    return current.jwt;
  }
  const client = sdk(cluster, { token });
  const { ownership } = client;
  const [written, seen] = [[], []];
  const { revision } = await ownership.listKeys({});
  const watching = (async () => {
    for await (const { events } of ownership.watch({ prefix: "k/", afterRevision: revision })) {
      seen.push(...events.map((event) => event.ownership.key));
    }
  })();

  await client.withLease("job", { ttl: 4000 }, async () => {
    while (!((await codesOf(cluster.authority, "Watch")).unauthenticated >= 2) || written.length % 10 !== 0) {
      const key = `k/${written.length}`;
      await ownership.assignKey({ key, home: "n1", idempotencyKey: written.length % 2 ? key : "" });
      written.push(key);
    }
  });
  await Promise.race([watching, expect.poll(() => seen, { timeout: 10_000 }).toEqual(written)]);
  expect((await codesOf(cluster.authority, "Execute")).unauthenticated).toBeGreaterThan(0);
});
