import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { Reason } from "@quorate/api/v1/errors";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { expect, it } from "vitest";
import { eventually, testCluster } from "../harness/vitest.ts";
import { connect, hold } from "./support.ts";

const scopes = ["ownership:read", "ownership:write"];

/** What clients that write 1,000 keys each and are then killed leave behind. Resolves to the refusals. */
async function abandonSessions(cluster, token, count) {
  const commands = Array.from({ length: 1000 }, (_, n) => ({
    kind: { case: "assign", value: { key: `a/${n}`, home: "n1" } },
  }));
  async function* requests() {
    for (let id = 1n; id <= count; id++)
      yield { id, commands, session: { id: `client-${id}`, sequence: 1n, floor: 1n } };
  }
  const refusals = [];
  for await (const { refusal } of cluster.raw(OwnershipService, { token }).execute(requests()))
    if (refusal) refusals.push(refusal);
  return refusals;
}

it("a tenant that fills its share is the only one refused, and is told which share", async () => {
  const cluster = await testCluster({ nodes: 1, audit: false });
  const [greedy, modest] = [
    await cluster.local.createToken("a", scopes, "a/"),
    await cluster.local.createToken("b", scopes, "b/"),
  ];
  const [a, b] = [await connect(cluster, { token: greedy }), await connect(cluster, { token: modest })];
  const ttl = durationFromMs(240_000);
  const { lease: own } = await a.ownership.acquireLease({ name: "a/plain", holder: "a", ttl });
  const { lease: plain } = await b.ownership.acquireLease({ name: "b/plain", holder: "b", ttl });
  const holds = Array.from({ length: 200 }, (_, n) => hold(b, `b/${n}`, { ttl: 10_000 }));
  await Promise.all(holds.map(({ held }) => held));

  const refusals = await abandonSessions(cluster, greedy, 320n);
  expect(refusals.length).toBeGreaterThan(50);
  expect(refusals.at(-1)).toMatchObject({
    reason: Reason.OVERLOADED,
    message: expect.stringContaining("share of retry results"),
  });

  const keys = Array.from({ length: 3000 }, (_, n) => b.ownership.assignKey({ key: `b/key/${n}`, home: "n1" }));
  expect((await Promise.all(keys)).every(({ created }) => created)).toBe(true);
  await b.ownership.renewLease({ name: "b/plain", epoch: plain.epoch });
  await a.ownership.renewLease({ name: "a/plain", epoch: own.epoch });
  await cluster.client.ownership.assignKey({ key: "admin", home: "n1", idempotencyKey: "once" });
  await cluster.client.membership.setPolicy({ policy: { targetVoters: 3 } });
  expect(new Set(await Promise.all(holds.map(({ finish }) => finish())))).toEqual(new Set(["done"]));
  expect((await cluster.cli("status")).stdout).toMatch(/^retry results +a +2\d{5} +2\d{5}$/m);
});

it("a client gives its retry results back when it closes, and when it has been idle", async () => {
  const cluster = await testCluster({ nodes: 1, audit: false });
  const used = async () => (await cluster.status()).shares.find(({ name }) => name === "retry results").used;
  const [closing, idling] = [await connect(cluster), await connect(cluster)];
  const write = (client) =>
    Promise.all(Array.from({ length: 100 }, (_, n) => client.ownership.assignKey({ key: `${n}`, home: "n1" })));
  await write(closing);
  expect(await used()).toBe(101n);
  await closing.close();
  await eventually(async () => (await used()) === 1n);
  await write(idling);
  await eventually(async () => (await used()) === 2n, { timeoutMs: 40_000 });
});
