import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { describe, expect, it } from "vitest";
import { eventually, sharedCluster, testCluster } from "../harness/vitest.ts";
import { connect, hold, holdersSince, joinLine, spawnHolder } from "./support.ts";

// Longer than any test may run, so a lease that is stranded fails the test without a stopwatch.
const ttl = 240_000;

describe("a waiter that leaves", () => {
  const shared = sharedCluster({ nodes: 1, audit: false });

  it("by aborting gets CANCELED, and the lease goes to the next in line", async () => {
    const cluster = shared();
    const [client, other] = [await connect(cluster), await connect(cluster)];
    const names = Array.from({ length: 20 }, (_, n) => `aborted/${n}`);
    const holders = names.map((name) => hold(other, name, { ttl }));
    await Promise.all(holders.map(({ held }) => held));
    const abort = new AbortController();
    const leavers = await joinLine(cluster, 20, () =>
      names.map((name) => hold(client, name, { ttl, signal: abort.signal })),
    );
    const next = await joinLine(cluster, 20, () => names.map((name) => hold(client, name, { ttl, holder: "next" })));

    abort.abort();
    await Promise.all(holders.map(({ finish }) => finish()));
    expect(await Promise.all(leavers.map(({ outcome }) => outcome))).toEqual(names.map(() => "CANCELED"));
    for (const { held } of next) expect(await held).toHaveProperty("epoch");
    await Promise.all(next.map(({ finish }) => finish()));
  });

  it("by dropping a plain AcquireLease call does not keep the lease", async () => {
    const cluster = shared();
    const client = await connect(cluster);
    const holder = hold(client, "plain", { ttl });
    await holder.held;
    const abort = new AbortController();
    const request = { name: "plain", holder: "gone", ttl: durationFromMs(ttl), wait: true };
    const ask = () => ({ call: cluster.raw(OwnershipService).acquireLease(request, { signal: abort.signal }) });
    const { call } = await joinLine(cluster, 1, ask);
    const next = await joinLine(cluster, 1, () => hold(client, "plain", { ttl }));
    abort.abort();
    await Promise.all([call.catch(() => {}), holder.finish()]);
    expect(await next.held).toHaveProperty("epoch");
    await next.finish();
  });

  it("when `lease run` gets SIGTERM is passed over", async () => {
    const cluster = shared();
    const client = await connect(cluster);
    const holder = hold(client, "run", { ttl });
    await holder.held;
    const start = () => [1, 2].map(() => cluster.cli("lease", "run", "run", "--ttl", "4m", "--", "true"));
    const runs = await joinLine(cluster, 2, start);
    const next = await joinLine(cluster, 1, () => hold(client, "run", { ttl }));
    for (const { child } of runs) child.kill("SIGTERM");
    expect((await Promise.all(runs)).map(({ status }) => status)).toEqual([143, 143]);
    await holder.finish();
    expect(await next.held).toHaveProperty("epoch");
    await next.finish();
  });

  it("by dying, which closes its connection, costs the next in line no lease time", async () => {
    const cluster = shared();
    const client = await connect(cluster);
    const holder = hold(client, "killed", { ttl });
    await holder.held;
    const dead = await joinLine(cluster, 4, () => [1, 2, 3, 4].map(() => spawnHolder(cluster, "killed", { ttl })));
    const next = await joinLine(cluster, 1, () => hold(client, "killed", { ttl }));
    for (const child of dead) child.kill("SIGKILL");
    await holder.finish();
    expect(await next.held).toHaveProperty("epoch");
    await next.finish();
  });

  it("by freezing loses its place within its own time, whatever its place", async () => {
    const cluster = shared();
    const client = await connect(cluster);
    const holder = hold(client, "frozen", { ttl });
    await holder.held;
    const start = () => [1, 2, 3, 4].map(() => spawnHolder(cluster, "frozen", { ttl: 4000, holder: "frozen" }));
    const frozen = await joinLine(cluster, 4, start);
    const next = await joinLine(cluster, 1, () => hold(client, "frozen", { ttl, holder: "next" }));
    const { revision } = await client.ownership.listLeases({});
    for (const child of frozen) child.kill("SIGSTOP");
    const alive = async () =>
      (await client.ownership.listPresences({})).presences.filter((each) => each.ttl.seconds === 4n);
    await eventually(async () => (await alive()).length === 0);
    await holder.finish();
    await next.held;
    expect(await holdersSince(cluster, "frozen", revision)).toEqual(["next"]);
    await next.finish();
  });

  it("does not cost its process the leases that it holds", async () => {
    const cluster = shared();
    const child = spawnHolder(cluster, "held", { ttl, holder: "dead" });
    await eventually(() => cluster.client.ownership.getLease({ name: "held" }));
    const client = await connect(cluster);
    const rival = await joinLine(cluster, 1, () => hold(client, "held", { ttl }));
    child.kill("SIGKILL");
    await client.close();
    expect(await rival.outcome).toBe("CANCELED");
    const waiters = async () =>
      (await cluster.client.ownership.listPresences({})).presences.filter(({ waiting }) => waiting);
    await eventually(async () => (await waiters()).length === 0);
    expect((await cluster.client.ownership.getLease({ name: "held" })).lease.holder).toBe("dead");
  });
});

it.each(["stop", "kill"])("a client's first call keeps its place in line when the authority has to %s", async (how) => {
  const cluster = await testCluster({ nodes: 1, audit: false });
  const { lease } = await cluster.client.ownership.acquireLease({
    name: "job",
    holder: "me",
    ttl: durationFromMs(ttl),
  });
  const [client, other] = [await connect(cluster), await connect(cluster)];
  const first = await joinLine(cluster, 1, () => hold(client, "job", { ttl, holder: "first" }));
  await joinLine(cluster, 1, () => hold(other, "job", { ttl, holder: "second" }));
  await cluster.authority[how]();
  await cluster.authority.start();
  await cluster.client.ownership.releaseLease({ name: "job", epoch: lease.epoch });
  expect(await first.held).toMatchObject({ epoch: lease.epoch + 1n });
});

it.each([
  ["frozen", (cluster) => cluster.authority.pause()],
  ["cut off from the nodes", (cluster) => cluster.network.isolate("authority")],
])("a waiter whose authority is %s hears of its turn through another", async (_, fault) => {
  const cluster = await testCluster({ nodes: 1, authorities: 2, proxies: true, audit: false });
  const [client, other] = [await connect(cluster), await connect(cluster, { urls: [cluster.urls[1]] })];
  const holder = hold(other, "job", { ttl });
  await holder.held;
  const waiter = await joinLine(cluster, 1, () => hold(client, "job", { ttl }));
  fault(cluster);
  await holder.finish();
  expect(await waiter.held).toHaveProperty("epoch");
});
