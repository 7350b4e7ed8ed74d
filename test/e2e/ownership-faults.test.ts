import { Code } from "@connectrpc/connect";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { Health } from "@quorate/api/v1/roster";
import { expect, onTestFinished, test } from "vitest";
import { eventually, sharedCluster, testCluster } from "./harness/vitest.ts";

const shared = sharedCluster({ nodes: 3, authorities: 2, audit: false, policy: { targetVoters: 3 } });

async function healthy() {
  await eventually(async () => (await shared().status()).members.every(({ health }) => health === Health.HEALTHY));
  return shared();
}

async function watching(ownership, prefix) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const { revision } = await ownership.listKeys({ prefix });
  const seen = [];
  (async () => {
    const responses = ownership.watch({ prefix, afterRevision: revision }, { signal: stop.signal });
    for await (const { events } of responses) seen.push(...events);
  })();
  return seen;
}

test("as leaders and authorities die or freeze, no call fails, each takes effect once, and a watch sees each", async () => {
  const cluster = await healthy();
  const { ownership } = cluster.local.connect(cluster.urls);
  await ownership.assignKey({ key: "counter", home: "n1" });
  const seen = await watching(ownership, "counter");
  const epochs = [];
  let running = true;
  const writers = Promise.all(
    Array.from({ length: 8 }, async () => {
      while (running) epochs.push((await ownership.advanceKey({ key: "counter" })).ownership.epoch);
    }),
  );
  async function progress() {
    const target = epochs.length + 50;
    await Promise.race([writers, eventually(() => epochs.length > target)]);
  }

  await progress();
  for (const victim of [await cluster.leader(), cluster.authority]) {
    await victim.kill();
    await progress();
    await victim.start();
  }
  const frozen = cluster.process("authority2");
  frozen.pause();
  await progress();
  frozen.resume();
  await progress();
  running = false;
  await writers;

  // A last change marks the end, so that a repeat cannot hide behind the comparison.
  epochs.push((await ownership.advanceKey({ key: "counter" })).ownership.epoch);
  await eventually(() => seen.at(-1)?.ownership.epoch === epochs.at(-1));
  expect(seen.map((event) => event.ownership.epoch)).toEqual(epochs.toSorted((a, b) => Number(a - b)));
});

test("a lease and its epoch outlive the leader", async () => {
  const cluster = await healthy();
  const leader = await cluster.leader();
  await cluster.client.withLease("survivor", { ttl: 10_000 }, async ({ epoch, signal }) => {
    await leader.kill();
    expect(await cluster.client.ownership.checkLease({ name: "survivor", epoch })).toMatchObject({ current: true });
    expect(signal.aborted).toBe(false);
  });
  await leader.start();
});

test("a watcher that does not read holds up no write, and is cut off", { timeout: 180_000 }, async () => {
  const cluster = await healthy();
  const { ownership } = cluster.client;
  const key = "flood/".padEnd(200, "x");
  await ownership.assignKey({ key, home: "n1" });
  const responses = cluster.raw(OwnershipService).watch({ prefix: "flood/" })[Symbol.asyncIterator]();
  const { revision } = (await responses.next()).value;
  for (let round = 0; round < 30; round++) {
    await Promise.all(Array.from({ length: 4096 }, () => ownership.advanceKey({ key })));
  }

  const drain = async (iterator) => {
    for (let last = revision; last < revision + 30n * 4096n; ) last = (await iterator.next()).value.revision;
  };
  await expect(drain(responses)).rejects.toThrow(/out_of_range/);
  await expect(drain(ownership.watch({ afterRevision: revision }))).rejects.toMatchObject({
    reason: "REVISION_COMPACTED",
  });
});

test("keys are never orphaned: a removal needs an heir, and a replacement inherits", async () => {
  const cluster = await healthy();
  const { ownership, membership } = cluster.client;
  const assigned = (await ownership.assignKey({ key: "heirloom", home: "n3" })).ownership;
  const n4 = await cluster.startNode("n4");
  await membership.replaceMember({ oldName: "n3", newName: "n4", address: n4.address });
  const inherited = (await ownership.getKey({ key: "heirloom" })).ownership;
  expect(inherited.home).toBe("n4");
  expect(inherited.epoch).toBeGreaterThan(assigned.epoch);

  await expect(membership.removeMember({ name: "n4", belowTarget: true })).rejects.toMatchObject({
    reason: "MEMBER_OWNS_KEYS",
  });
  await membership.removeMember({ name: "n4", belowTarget: true, keysTo: "n2" });
  expect((await ownership.getKey({ key: "heirloom" })).ownership.home).toBe("n2");
});

test("a paused leader that wakes after a new one has committed serves no stale read", async () => {
  const cluster = await testCluster({ nodes: 3, authorities: 2, audit: false, proxies: true });
  const [near, far] = cluster.urls.map((url) => cluster.local.connect([url]).ownership);
  const before = (await near.assignKey({ key: "k", home: "n1" })).ownership;
  await near.getKey({ key: "k" });
  const old = await cluster.leader();
  const others = ["n1", "n2", "n3"].filter((name) => name !== old.name);

  // The old leader keeps one authority to itself, and on waking it hears nothing of its successor.
  cluster.network.partition([old.name, "authority"], [...others, "authority2"]);
  old.pause();
  const after = (await far.advanceKey({ key: "k" })).ownership;
  const read = near.getKey({ key: "k" }, { timeoutMs: 3000 });
  old.resume();
  await expect(read).rejects.toMatchObject({ code: Code.Unavailable });
  expect((await eventually(() => near.getKey({ key: "k", stale: true }))).ownership).toEqual(before);

  cluster.network.heal();
  expect((await near.getKey({ key: "k" })).ownership).toEqual(after);
});
