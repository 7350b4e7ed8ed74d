import { once } from "node:events";
import { connect } from "node:http2";
import { RefusalSchema } from "@quorate/api/v1/errors";
import { OwnershipService, QuerySchema } from "@quorate/api/v1/ownership";
import { Reason } from "@quorate/client";
import { expect, onTestFinished, test } from "vitest";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import { withUnknown } from "../testing/wire.ts";
import { codesOf, oneNode, sdk, times, used } from "./support.ts";

const shared = sharedCluster(oneNode);

/** Each write either succeeds or is refused as OVERLOADED, and the state agrees with what the callers were told. */
async function expectSettled(ownership, prefix, count, reasonOf) {
  const write = (index) => ownership.assignKey({ key: prefix + index, home: "n1", idempotencyKey: prefix + index });
  const outcomes = await Promise.all(times(count, (index) => write(index).then(() => "ok", reasonOf)));
  expect([...new Set(outcomes)].filter((outcome) => outcome !== "OVERLOADED")).toEqual(["ok"]);

  let stored = 0;
  let pageToken = "";
  do {
    const page = await shared().client.ownership.listKeys({ prefix, pageToken });
    stored += page.ownerships.length;
    pageToken = page.nextPageToken;
  } while (pageToken);
  expect(stored).toBe(outcomes.filter((outcome) => outcome === "ok").length);
  expect(await codesOf(shared().authority, "AssignKey")).not.toHaveProperty("invalid_argument");
}

test("a burst of keyed writes from the SDK leaves none in doubt", async () => {
  await expectSettled(sdk(shared()).ownership, "sdk/", 6000, ({ reason }) => reason);
});

test("a burst of keyed writes from a generated client leaves none in doubt", async () => {
  const reasonOf = (error) => Reason[error.findDetails(RefusalSchema)[0]?.reason] ?? error.message;
  await expectSettled(shared().raw(OwnershipService), "raw/", 3000, reasonOf);
});

test("a call that its caller drops is counted as canceled", async () => {
  const { url, token, authority } = shared();
  const session = connect(url);
  onTestFinished(() => session.destroy());
  await once(session, "connect");
  const request = (rpc) =>
    session.request({
      ":method": "POST",
      ":path": `/quorate.v1.OwnershipService/${rpc}`,
      "content-type": "application/grpc",
      authorization: `Bearer ${token}`,
    });
  const halfSent = times(50, () => request("ForgetKey").on("error", () => {}));
  for (const stream of halfSent) stream.write(Buffer.from([0, 0, 0, 0, 9, 1]));
  await once(request("GetKey").end(Buffer.alloc(5)), "response");
  session.destroy();
  await expect.poll(() => codesOf(authority, "ForgetKey"), { timeout: 10_000 }).toEqual({ canceled: 50 });
});

test("calls that wait in line hold up no other call", async () => {
  const cluster = shared();
  const { ownership } = sdk(cluster);
  const lease = { name: "busy", holder: "h", ttl: { seconds: 120n } };
  await ownership.acquireLease(lease);
  const stop = new AbortController();
  const waits = times(600, () => ownership.acquireLease({ ...lease, wait: true }, { signal: stop.signal }));
  const ended = Promise.allSettled(waits);
  await eventually(async () => (await used(cluster, "waiting calls")) === 600);
  expect(await used(cluster, "open calls")).toBeLessThan(10);
  for (const wait of [false, true]) {
    const free = { ...lease, name: `free/${wait}`, wait, idempotencyKey: `free/${wait}` };
    expect((await ownership.acquireLease(free)).lease.name).toBe(free.name);
  }
  stop.abort();
  await ended;
});

test("a burst of huge names and unknown fields is answered, and breaks no stream to a node", async () => {
  const cluster = shared();
  const breaks = () => cluster.authority.logs.filter((line) => line.includes("no stream to a node"));
  // The authority may have started before the node.
  const earlier = breaks();
  const longName = { kind: { case: "key", value: "x".repeat(900_000) } };
  const padded = withUnknown(QuerySchema, { kind: { case: "key", value: "k" } }, 900_000);
  async function* requests() {
    cluster.process("n1").pause();
    for (let id = 0n; id < 50n; id++) yield { id, queries: [id % 2n ? padded : longName] };
    cluster.process("n1").resume();
  }
  const reasons = [];
  for await (const { id, results } of cluster.raw(OwnershipService).execute(requests())) {
    reasons[id] = results[0]?.refusal?.reason;
  }
  expect(reasons).toEqual(times(50, (id) => (id % 2 ? undefined : Reason.LIMIT_EXCEEDED)));
  expect(breaks()).toEqual(earlier);
});
