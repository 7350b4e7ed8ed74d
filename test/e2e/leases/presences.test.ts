import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { describe, expect, it } from "vitest";
import { eventually, sharedCluster, testCluster } from "../harness/vitest.ts";
import { connect, hold, joinLine, spawnHolder } from "./support.ts";

const ttl = 240_000;
const sharesOf = async (cluster) =>
  Object.fromEntries((await cluster.status()).shares.map(({ name, used }) => [name, used]));

describe("withLease", () => {
  const shared = sharedCluster({ nodes: 1, audit: false });

  it("in a loop leaves nothing behind in the cluster, so there is no ceiling to reach", async () => {
    const cluster = shared();
    const client = await connect(cluster);
    const loop = async (name) => {
      for (let cycle = 0; cycle < 50; cycle++) await client.withLease(name, { ttl }, () => {});
    };
    await Promise.all(Array.from({ length: 40 }, (_, n) => loop(`loop/${n % 20}`)));
    expect(await sharesOf(cluster)).toMatchObject({ "retry results": 0n, waiters: 0n, presences: 1n });
    expect((await client.ownership.listLeases({ prefix: "loop/" })).leases).toEqual([]);
  });

  it("takes 10,000 leases at once under one presence, in batches", async () => {
    const cluster = shared();
    const client = await connect(cluster);
    const before = (await cluster.status()).commitIndex;
    const holds = Array.from({ length: 10_000 }, (_, n) => hold(client, `many/${n}`, { ttl }));
    const epochs = (await Promise.all(holds.map(({ held }) => held))).map(({ epoch }) => epoch);
    expect(new Set(epochs).size).toBe(10_000);
    expect((await cluster.status()).commitIndex - before).toBeLessThan(1000n);
    const { json } = await cluster.json("presence", "list");
    expect(json.presences.at(-1)).toMatchObject({ actor: "admin", ttl: "240s", leases: 10_000, waiting: 0 });
    expect(new Set(await Promise.all(holds.map(({ finish }) => finish())))).toEqual(new Set(["done"]));
  });

  it("gives one name to rivals in one client one at a time, in order", async () => {
    const client = await connect(shared());
    const log = [];
    const work = (n) => async () => {
      log.push(`${n} in`);
      await sleep(1);
      log.push(`${n} out`);
    };
    const rivals = Array.from({ length: 30 }, (_, n) => n);
    await Promise.all(rivals.map((n) => client.withLease("rivals", { ttl }, work(n))));
    expect(log).toEqual(rivals.flatMap((n) => [`${n} in`, `${n} out`]));
  });

  it("hears that an operator released its lease, and keeps its others", async () => {
    const client = await connect(shared());
    const [taken, kept] = ["taken", "kept"].map((name) => hold(client, name, { ttl: 6000 }));
    await client.ownership.releaseLease({ name: "taken", epoch: (await taken.held).epoch });
    expect(await taken.outcome).toBe("LEASE_LOST");
    expect(await kept.finish()).toBe("done");
  });

  it("gives each lease of a dead client its own time", async () => {
    const cluster = shared();
    const client = await connect(cluster);
    await Promise.all([hold(client, "own/short", { ttl: 2000 }).held, hold(client, "own/long", { ttl }).held]);
    await client.close();
    const names = async () =>
      (await cluster.client.ownership.listLeases({ prefix: "own/" })).leases.map(({ name }) => name);
    await eventually(async () => (await names()).length === 1);
    expect(await names()).toEqual(["own/long"]);
  });

  it("has a form that is released when it is disposed of", async () => {
    const client = await connect(shared());
    const lease = await client.acquire("disposed", { ttl });
    await expect(client.acquire("disposed", { ttl, wait: false })).rejects.toMatchObject({
      reason: "LEASE_HELD",
      epoch: lease.epoch,
    });
    await lease[Symbol.asyncDispose]();
    expect(lease.signal.aborted).toBe(true);
    expect((await client.acquire("disposed", { ttl, wait: false })).epoch).toBeGreaterThan(lease.epoch);
  });

  it("is matched by a generated client with unary calls alone", async () => {
    const cluster = shared();
    const raw = cluster.raw(OwnershipService);
    const holder = hold(await connect(cluster), "raw/b", { ttl });
    await holder.held;
    const { presence } = await raw.openPresence({ holder: "raw", ttl: durationFromMs(ttl) });
    const { lease } = await raw.claimLease({ presence, claim: 1n, name: "raw/a" });
    expect((await raw.claimLease({ presence, claim: 1n, name: "raw/a" })).lease).toEqual(lease);

    const waiting = { presence, claim: 2n, name: "raw/b", wait: true };
    expect((await raw.claimLease(waiting, { timeoutMs: 3000 })).lease).toBeUndefined();
    const granted = raw.claimLease(waiting);
    await holder.finish();
    expect((await granted).lease).toMatchObject({ name: "raw/b", holder: "raw" });
    expect((await raw.renewPresence({ presence })).news).toMatchObject({ waiting: 0, granted: [], lost: [] });

    await raw.closePresence({ presence });
    expect((await raw.listLeases({ prefix: "raw/" })).leases).toEqual([]);
    await expect(raw.renewPresence({ presence })).rejects.toMatchObject({ code: Code.FailedPrecondition });
  });

  it("is refused, as a lease is, a ttl that JSON could not list", async () => {
    const { ownership } = await connect(shared());
    const request = { holder: "h", ttl: { seconds: 30n, nanos: -5 } };
    const refusal = { reason: "INVALID_REQUEST", message: expect.stringContaining("nanos") };
    await expect(ownership.openPresence(request)).rejects.toMatchObject(refusal);
    await expect(ownership.acquireLease({ ...request, name: "odd" })).rejects.toMatchObject(refusal);
  });

  it("is out of reach of a token with another prefix", async () => {
    const cluster = shared();
    const scopes = ["ownership:read", "ownership:write"];
    const tenant = async (prefix) =>
      connect(cluster, { token: await cluster.local.createToken(prefix, scopes, `${prefix}/`) });
    const [a, b] = [await tenant("a"), await tenant("b")];
    const holder = hold(a, "a/job", { ttl });
    await holder.held;
    const [{ id: presence }] = (await a.ownership.listPresences({})).presences;
    expect((await b.ownership.listPresences({})).presences).toEqual([]);
    await b.ownership.closePresence({ presence });
    await b.ownership.dropClaim({ presence, claim: 1n });
    await expect(b.ownership.renewPresence({ presence })).rejects.toMatchObject({ reason: "PRESENCE_ENDED" });
    await expect(b.withLease("a/other", { ttl }, () => {})).rejects.toMatchObject({ reason: "PERMISSION_DENIED" });
    expect((await a.ownership.getLease({ name: "a/job" })).lease.epoch).toBe((await holder.held).epoch);
  });
});

it("a release that fails is sent again, so a presence that lives on does not keep the lease", async () => {
  const cluster = await testCluster({ nodes: 1, audit: false });
  const client = await connect(cluster);
  const [released, kept] = ["released", "kept"].map((name) => hold(client, name, { ttl }));
  await Promise.all([released.held, kept.held]);
  await cluster.authority.kill();
  expect(await released.finish()).toBe("done");
  await cluster.authority.start();
  await eventually(
    async () => (await client.ownership.listLeases({})).leases.map(({ name }) => name).join() === "kept",
  );
});

it("a waiter whose token is revoked hears of it", async () => {
  const cluster = await testCluster({ nodes: 1, audit: false });
  await hold(await connect(cluster), "job", { ttl }).held;
  const client = await connect(cluster, { token: await cluster.local.createToken("app", ["ownership:write"]) });
  const waiter = await joinLine(cluster, 1, () => hold(client, "job", { ttl }));
  await cluster.cli("token", "revoke", "app", "--credentials", `${cluster.local.credentials}/authority`);
  expect(await waiter.outcome).toBe("UNAUTHENTICATED");
});

it("the leases of a dead holder end, and not early, while leadership keeps moving", async () => {
  const cluster = await testCluster({ audit: false });
  const { ownership, membership } = cluster.client;
  const startedAt = performance.now();
  const child = spawnHolder(cluster, "claimed", { ttl: 8000 });
  await ownership.acquireLease({ name: "plain", holder: "dead", ttl: durationFromMs(8000) });
  await eventually(() => ownership.getLease({ name: "claimed" }));
  child.kill("SIGKILL");
  await once(child, "exit");
  let left = 2;
  for (let moves = 0; moves < 15 && left > 0; moves++) {
    await sleep(2000);
    await membership.transferLeadership({});
    left = (await ownership.listLeases({})).leases.length;
    if (performance.now() - startedAt < 8000) expect(left).toBe(2);
  }
  expect(left).toBe(0);
});
