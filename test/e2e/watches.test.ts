import { once } from "node:events";
import { connect, createServer } from "node:http2";
import { Code } from "@connectrpc/connect";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { expect, onTestFinished, test } from "vitest";
import { eventually, testCluster } from "./harness/vitest.ts";
import { opened } from "./testing/access.ts";

/** The SDK's three endless calls, each with its first message read. */
function followAll({ ownership, membership, audit }) {
  const streams = [ownership.watch({}), membership.watchStatus({}), audit.followRecords({})];
  return Promise.all(streams.map(opened));
}

/** Makes a change that each of the three must show, once, and through an authority that works. */
async function expectAllToFollow([keys, statuses, records], { ownership, membership }) {
  await ownership.assignKey({ key: "after", home: "n1" });
  await membership.updateMember({ name: "n1", zone: "after" });
  const seen = () => ({
    keys: keys.messages.flatMap(({ events }) => events).map((event) => event.ownership.key),
    zone: statuses.messages.at(-1).status.members[0].zone,
    stale: statuses.messages.some(({ status }) => status.stale),
    updates: records.messages.flatMap((page) => page.records).filter(({ command }) => command === "update").length,
  });
  await expect.poll(seen, { timeout: 20_000 }).toEqual({ keys: ["after"], zone: "after", stale: false, updates: 1 });
}

/** Forwards streams and answers pings itself, as nginx's `grpc_pass` does. */
async function grpcProxy(url) {
  const upstream = connect(url).on("error", () => {});
  const server = createServer().on("stream", (incoming, headers) => {
    const outgoing = upstream.request(headers).on("error", () => incoming.destroy());
    const trailers = {};
    incoming.on("error", () => {}).on("close", () => outgoing.close());
    incoming.on("wantTrailers", () => incoming.sendTrailers(trailers)).pipe(outgoing);
    outgoing.on("trailers", (received) => Object.assign(trailers, received));
    outgoing.on("response", (response) => {
      if (incoming.destroyed) return;
      incoming.respond(response, { waitForTrailers: true });
      outgoing.pipe(incoming);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    upstream.destroy();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

test("watches leave an authority that is cut off from the nodes, and a generated client gets an error", async () => {
  const cluster = await testCluster({ authorities: 2, proxies: true });
  const streams = await followAll(cluster.local.connect(cluster.urls));
  const generated = await opened(cluster.raw(OwnershipService).watch({}));
  cluster.network.isolate("authority");
  await expectAllToFollow(streams, cluster.local.connect(cluster.urls.slice(1)));
  expect(await generated.ended).toBe(Code[Code.Unavailable]);
  expect(generated.messages.filter(({ heartbeatMs }) => heartbeatMs !== undefined)).toEqual([]);
});

test("watches leave a frozen authority behind a proxy that answers pings", async () => {
  const cluster = await testCluster({ nodes: 1, authorities: 2 });
  const streams = await followAll(cluster.local.connect([await grpcProxy(cluster.url), cluster.urls[1]]));
  cluster.authority.pause();
  await expectAllToFollow(streams, cluster.local.connect(cluster.urls.slice(1)));
});

test("followed records leave an authority that is cut off from the sink", async () => {
  const cluster = await testCluster({ nodes: 1, proxies: true });
  const [front, listen] = [await cluster.ports.take(), await cluster.ports.take()];
  await cluster.network.proxy("audit", front, cluster.sink.address);
  await cluster.adopt(cluster.local.defineAuthority("far", listen, [cluster.process("n1").address], front)).start();
  const streams = await followAll(cluster.local.connect([`http://${listen}`, cluster.url]));
  cluster.network.partition(["far"], ["audit"]);
  await expectAllToFollow(streams, cluster.client);
});

test("a status watch shows a quorum that is really lost, and its return", async () => {
  const cluster = await testCluster({ authorities: 2, audit: false });
  const { messages } = await opened(cluster.client.membership.watchStatus({}));
  const lost = [cluster.process("n2"), cluster.process("n3")];
  await Promise.all(lost.map((node) => node.kill()));
  await eventually(() => messages.at(-1).status.quorumLost);
  await Promise.all(lost.map((node) => node.start()));
  await expect.poll(() => messages.at(-1).status.stale, { timeout: 20_000 }).toBe(false);
});

test("a watch in JSON has its events, and heartbeats if it asks", async () => {
  const cluster = await testCluster({ nodes: 1, audit: false });
  await cluster.client.ownership.assignKey({ key: "k", home: "n1" });
  const request = Buffer.from(JSON.stringify({ afterRevision: "0", heartbeats: true }));
  const response = await fetch(`${cluster.url}/quorate.v1.OwnershipService/Watch`, {
    method: "POST",
    headers: { authorization: `Bearer ${cluster.token}`, "content-type": "application/connect+json" },
    body: Buffer.concat([Buffer.from([0, 0, 0, 0, request.length]), request]),
  });
  let text = "";
  for await (const chunk of response.body) {
    text += Buffer.from(chunk).toString("latin1");
    if (/"key".*heartbeatMs/s.test(text)) break;
  }
  expect(text).toMatch(/"heartbeatMs":1000.*"key":"k".*"heartbeatMs":1000/s);
});
