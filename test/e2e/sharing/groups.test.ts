import { describe, expect, test } from "vitest";
import { eventually, sharedCluster, testCluster } from "../harness/vitest.ts";
import { connect } from "../leases/support.ts";
import { mint } from "../testing/access.ts";
import { aborted, refusalOf, startWorker, text } from "./support.ts";

const numbers = (worker) => [...worker.held.keys()].sort((a, b) => a - b);

describe("a group", () => {
  const shared = sharedCluster({ nodes: 1, audit: false });

  test("hands a partition over with its last checkpoint, and leaves the others running", async () => {
    const client = await connect(shared());
    const a = startWorker(client, "move", { partitions: 4 }, async ({ partition, signal, save }) => {
      await aborted(signal);
      await save(`last of ${partition}`);
    });
    await a.holds(4);
    const before = new Map(a.held);
    const b = startWorker(client, "move", { partitions: 4 }, ({ partition, signal }) => {
      expect(a.held.has(partition)).toBe(false);
      return aborted(signal);
    });
    await b.holds(2);
    for (const [partition, given] of a.held) expect(given).toBe(before.get(partition));
    for (const [partition, { checkpoint, epoch }] of b.held) {
      expect([text(checkpoint), epoch > before.get(partition).epoch]).toEqual([`last of ${partition}`, true]);
      expect(await refusalOf(before.get(partition).save("too late"))).toMatchObject({ reason: "CANCELED" });
    }
    expect(await a.stop()).toBe("left");
    await b.holds(4);
    expect([...a.errors, ...b.errors]).toEqual([]);
  });

  test("takes a partition from a handler that hangs, and refuses its checkpoint from then on", async () => {
    const client = await connect(shared());
    const options = { partitions: 2, ttl: 2000, handover: 100 };
    const stuck = startWorker(client, "hang", options, () => new Promise(() => {}));
    await stuck.holds(2);
    const next = startWorker(client, "hang", options);
    await next.holds(1);
    const old = stuck.held.get(numbers(next)[0]);
    expect(old.signal.aborted).toBe(true);
    expect(await refusalOf(old.save("stale"))).toMatchObject({ reason: "STALE_EPOCH" });
  });

  test("runs a handler that throws again from its checkpoint, and reports it", async () => {
    const worker = startWorker(
      await connect(shared()),
      "throw",
      { partitions: 1 },
      async ({ checkpoint, save, signal }) => {
        const runs = Number(text(checkpoint) ?? 0) + 1;
        await save(String(runs));
        if (runs < 3) throw new Error(`run ${runs}`);
        await aborted(signal);
      },
    );
    await eventually(() => text(worker.held.get(0)?.checkpoint) === "2");
    expect(worker.errors).toMatchObject([
      { error: { message: "run 1" }, partition: 0, failures: 1, retryMs: 100 },
      { error: { message: "run 2" }, partition: 0, failures: 2, retryMs: 200 },
    ]);
  });

  test("gives a restarted worker its own partitions, and tells the namesake that still runs", async () => {
    const client = await connect(shared());
    const [a, b] = ["a", "b"].map((member) => startWorker(client, "restart", { partitions: 6, member }));
    await Promise.all([a.holds(3), b.holds(3)]);
    const [own, others] = [numbers(b), [...a.held.values()]];
    const again = startWorker(client, "restart", { partitions: 6, member: "b" });
    expect(await b.outcome).toMatchObject({ reason: "DUPLICATE_MEMBER" });
    await again.holds(3);
    expect([numbers(again), others.map(({ signal }) => signal.aborted)]).toEqual([own, [false, false, false]]);
  });

  test("is drained and grown under its workers, and refuses one with another number", async () => {
    const client = await connect(shared());
    const [a, b] = ["a", "b"].map((member) => startWorker(client, "ops", { partitions: 4, member }));
    await Promise.all([a.holds(2), b.holds(2)]);
    await client.ownership.drainWorker({ group: "ops", member: "a" });
    await client.ownership.growGroup({ group: "ops", partitions: 6 });
    await Promise.all([a.holds(0), b.holds(6)]);
    expect(b.held.get(5).partitions).toBe(6);
    const { message } = await startWorker(client, "ops", { partitions: 4 }).outcome;
    expect(message).toContain("has 6 partitions, and this worker asks for 4");
    await Promise.all([a.stop(), b.stop()]);
    expect(await client.ownership.deleteGroup({ group: "ops" })).toMatchObject({
      group: { partitions: 6, workers: 0 },
    });
  });

  test("of the largest size, with checkpoints that fill many answers, passes whole to another worker", async () => {
    const client = await connect(shared());
    const partitions = 16_384;
    const first = startWorker(client, "large", { partitions }, async ({ partition, signal, save }) => {
      await aborted(signal);
      await save(String(partition).padEnd(300));
    });
    await first.holds(partitions);
    expect(await first.stop()).toBe("left");
    const second = startWorker(client, "large", { partitions });
    await second.holds(partitions);
    expect([...second.held].filter(([number, { checkpoint }]) => Number(text(checkpoint)) !== number)).toEqual([]);
    expect(await second.stop()).toBe("left");
  });

  test("stops its handlers and rejects when the client is closed, or the token does not cover it", async () => {
    const client = await connect(shared());
    const worker = startWorker(client, "closed", { partitions: 1 });
    await worker.holds(1);
    await client.close();
    expect([(await worker.outcome).reason, worker.held.size]).toEqual(["CANCELED", 0]);
    const token = await mint(shared(), "team", ["ownership:write"], { prefix: "team/" });
    const limited = await connect(shared(), { token });
    expect(await startWorker(limited, "other", { partitions: 1 }).outcome).toMatchObject({
      reason: "PERMISSION_DENIED",
    });
    await startWorker(limited, "team/own", { partitions: 1 }).holds(1);
  });
});

test("workers stop during an outage, join again by themselves, and go on from their checkpoints", async () => {
  const cluster = await testCluster({ nodes: 1, audit: false });
  const client = await connect(cluster);
  const worker = startWorker(client, "outage", { partitions: 3, ttl: 2000 });
  await worker.holds(3);
  const before = worker.held.get(1);
  await before.save("before");
  await cluster.process("n1").kill();
  await worker.holds(0);
  expect(before.signal.reason).toMatchObject({ reason: "LEASE_LOST" });
  await cluster.process("n1").start();
  await worker.holds(3);
  expect(text(worker.held.get(1).checkpoint)).toBe("before");
  expect(worker.errors[0]).toMatchObject({ partition: undefined, failures: 1 });
});
