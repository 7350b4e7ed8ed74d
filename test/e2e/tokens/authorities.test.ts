import { setTimeout as sleep } from "node:timers/promises";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { createClient } from "@quorate/client";
import { afterEach, expect, onTestFinished, test } from "vitest";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import { opened } from "../testing/access.ts";
import { issue, reader, verdict, verdicts, worker } from "./support.ts";

const cluster = sharedCluster({ authorities: 3, proxies: true, audit: false });
afterEach(() => cluster().network.heal());

/** The bound itself, so a call that begins after this wait must never get in. */
const revocationMs = 1000;

const revoke = (name) => cluster().client.tokens.revokeToken({ name });
const watch = (url, token) => opened(cluster().raw(OwnershipService, { url, token }).watch({}));

/** An Execute stream whose first, empty request has been answered. `send` sends one more. */
async function execute(url, token) {
  let send = (_request) => {};
  const next = new Promise((resolve) => {
    send = resolve;
  });
  async function* requests() {
    yield { id: 1n };
    yield await next;
    await new Promise(() => {});
  }
  return { ...(await opened(cluster().raw(OwnershipService, { url, token }).execute(requests()))), send };
}

test("a token works at every authority at once, and its revocation ends calls and streams at all of them", async () => {
  const token = await issue(cluster(), "app", reader);
  expect(await verdicts(cluster(), token)).toEqual(["app", "app", "app"]);
  const streams = await Promise.all(cluster().urls.flatMap((url) => [watch(url, token), execute(url, token)]));
  await revoke("app");
  await sleep(revocationMs);
  expect(await verdicts(cluster(), token)).toEqual(Array(3).fill("unauthenticated"));
  expect(await Promise.all(streams.map(({ ended }) => ended))).toEqual(Array(6).fill("Unauthenticated"));
});

test("an authority that is cut off answers NO_LEADER, and the SDK moves on", async () => {
  const { urls, network } = cluster();
  const [kept, doomed] = [await issue(cluster(), "kept", reader), await issue(cluster(), "doomed", reader)];
  const { ended } = await execute(urls[2], doomed);
  network.isolate("authority3");
  const newer = await issue(cluster(), "newer", reader);
  await revoke("doomed");
  expect(await ended).toBe("Unavailable");
  const asked = () => Promise.all([kept, doomed, newer, cluster().token].map((token) => verdict(urls[2], token)));
  expect(await asked()).toEqual(["NO_LEADER", "NO_LEADER", "NO_LEADER", "admin"]);

  const client = createClient({ urls: urls.toReversed(), token: kept });
  onTestFinished(() => client.close());
  expect((await client.membership.getCaller({})).name).toBe("kept");
  network.heal();
  await eventually(async () => (await verdict(urls[2], kept)) === "kept");
  expect(await asked()).toEqual(["kept", "unauthenticated", "newer", "admin"]);
});

test("an authority that was frozen through a revocation does nothing that was sent to it meanwhile", async () => {
  const [, url] = cluster().urls;
  const frozen = cluster().process("authority2");
  const token = await issue(cluster(), "sleeper", worker);
  const stream = await execute(url, token);
  frozen.pause();
  onTestFinished(() => frozen.resume());
  await revoke("sleeper");
  await sleep(revocationMs);
  const commands = [{ kind: { case: "assign", value: { key: "late", home: "n1" } } }];
  stream.send({ id: 2n, session: { id: "late", sequence: 1n, floor: 1n }, commands });
  const answer = verdict(url, token);
  await sleep(100);
  frozen.resume();
  expect(await answer).toMatch(/^(unauthenticated|NO_LEADER)$/);
  expect(await stream.ended).toMatch(/^(Unavailable|Unauthenticated)$/);
  expect(stream.messages).toHaveLength(1);
  expect((await cluster().client.ownership.listKeys({})).ownerships).toEqual([]);
});

test("a lease, a place in line and a watch outlast a frozen leader", async () => {
  const token = await issue(cluster(), "holder", worker);
  const [first, second] = [0, 1].map(() => createClient({ urls: cluster().urls, token }));
  onTestFinished(async () => void (await Promise.all([first.close(), second.close()])));
  const lease = await first.acquire("job", { ttl: 15_000, holder: "first" });
  const waiting = second.acquire("job", { ttl: 15_000, holder: "second", wait: true });
  await eventually(async () => (await first.ownership.getLease({ name: "job" })).lease.waiters.length > 0);
  const holders = second.observe("job")[Symbol.asyncIterator]();
  expect((await holders.next()).value.holder).toBe("first");
  const { ended } = await execute(cluster().url, token);

  const leader = await cluster().leader();
  leader.pause();
  onTestFinished(() => leader.resume());
  expect(await ended).toBe("Unavailable");
  const after = await first.ownership.getLease({ name: "job" });
  expect([after.lease.epoch, after.lease.waiters, lease.signal.aborted]).toEqual([lease.epoch, ["second"], false]);
  await lease.release();
  expect((await waiting).epoch).toBeGreaterThan(lease.epoch);
  await eventually(async () => (await holders.next()).value?.holder === "second");
});

test("without a quorum the principals file is the way in", async () => {
  const token = await issue(cluster(), "operator", ["administration:read"]);
  expect(await verdicts(cluster(), token)).toEqual(Array(3).fill("operator"));
  const { leader } = await cluster().status();
  const followers = ["n1", "n2", "n3"].filter((name) => name !== leader);
  await Promise.all(followers.map((name) => cluster().process(name).kill()));
  await sleep(revocationMs);
  expect(await verdicts(cluster(), token)).toEqual(Array(3).fill("NO_LEADER"));
  expect(await cluster().client.membership.getStatus({})).toMatchObject({ stale: true });
  await cluster().process(followers[0]).start();
  await eventually(async () => (await verdict(cluster().url, token)) === "operator");
});
