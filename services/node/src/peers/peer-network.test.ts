import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { create } from "@bufbuild/protobuf";
import { ChunkSchema, PeerService } from "@quorate/api/internal/v1/peer";
import { createCredentials, internalService, loadCredentials, serveInternal, splitAddress } from "@quorate/runtime";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { OpenStreams } from "../streams.ts";
import { createNetwork, createPeerService } from "./peer-network.ts";

const dir = mkdtempSync(join(tmpdir(), "quorate-peers-"));
beforeAll(() => createCredentials(dir));
afterAll(() => rmSync(dir, { recursive: true }));

const eventually = (read) => expect.poll(read, { timeout: 20_000, interval: 5 });

function message(id, bytes = 0) {
  const value = create(ChunkSchema, { id: BigInt(id), data: new Uint8Array(bytes) });
  const header = { clusterId: "", generation: 0n, sender: "", senderDisk: "", receiver: "", receiverDisk: "" };
  return { ...header, body: { case: "chunk", value } };
}

async function startPeer(idleMs = 60_000) {
  const peer = { received: [], links: [], closed: [], streams: new OpenStreams() };
  const credentials = { current: loadCredentials(join(dir, "node")), onChange: () => () => {} };
  const receiver = Promise.resolve({
    receive(envelope, link) {
      peer.received.push(Number(envelope.body.value.id));
      peer.links.push(link);
    },
    disconnected: (link) => peer.closed.push(link),
  });
  const options = { credentials, receiver, streams: peer.streams, idleMs };
  const services = [internalService(PeerService, "node", createPeerService(options))];
  const listener = await serveInternal(
    { credentials, log: { debug() {} } },
    { listen: "127.0.0.1:0", services, problem: () => "" },
  );
  onTestFinished(() => listener.close(0));
  return { ...peer, listener, address: listener.address, network: createNetwork(options) };
}

/** A relay whose sockets a test can cut, as the death of a process does, or silence, as a lost route does. */
async function startRelay(target) {
  const sockets = [];
  const server = createServer((near) => {
    const far = connect(splitAddress(target));
    for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const each = (action) => () => sockets.forEach(action);
  const cut = each((socket) => socket.destroy());
  onTestFinished(() => {
    cut();
    server.close();
  });
  return { address: `127.0.0.1:${server.address().port}`, cut, silence: each((socket) => socket.unpipe()) };
}

it("delivers in order, and replies come back on the same link", async () => {
  const [a, b] = [await startPeer(), await startPeer()];
  const address = b.address.replace("127.0.0.1", "localhost");
  for (const id of [1, 2, 3]) a.network.dial(address).send(message(id));
  await eventually(() => b.received).toEqual([1, 2, 3]);
  b.links[0].send(message(4));
  await eventually(() => a.received).toEqual([4]);
  expect(a.links[0]).toBe(a.network.dial(address));
});

it("reports a failed dial once, and then gives a new link", async () => {
  const [a, gone] = [await startPeer(), await startPeer()];
  await gone.listener.close(0);
  const link = a.network.dial(gone.address);
  link.send(message(1));
  await eventually(() => a.closed.length).toBe(1);
  expect(a.closed[0]).toBe(link);
  expect(a.network.dial(gone.address)).not.toBe(link);
});

it("tells both ends when the socket closes", async () => {
  const [a, b] = [await startPeer(), await startPeer()];
  const relay = await startRelay(b.address);
  a.network.dial(relay.address).send(message(1));
  await eventually(() => b.received).toEqual([1]);
  relay.cut();
  await eventually(() => [a.closed.length, b.closed.length]).toEqual([1, 1]);
  expect(b.closed[0]).toBe(b.links[0]);
});

it("drops a connection that has gone silent, and dials again", async () => {
  const [a, b] = [await startPeer(), await startPeer()];
  const relay = await startRelay(b.address);
  a.network.dial(relay.address).send(message(1));
  await eventually(() => b.received).toEqual([1]);
  relay.silence();
  await eventually(() => a.closed.length).toBe(1);
  a.network.dial(relay.address).send(message(2));
  await eventually(() => b.received).toEqual([1, 2]);
});

it("closes an idle link", async () => {
  const [a, b] = [await startPeer(200), await startPeer()];
  a.network.dial(b.address).send(message(1));
  await eventually(() => [a.closed.length, b.closed.length]).toEqual([1, 1]);
});

it("drops what overflows the queue, and carries on", async () => {
  const [a, b] = [await startPeer(), await startPeer()];
  const link = a.network.dial(b.address);
  for (let id = 1; id <= 40; id++) link.send(message(id, 1024 * 1024));
  await eventually(() => b.received.length).toBe(16);
  link.send(message(41));
  await eventually(() => b.received.slice(15)).toEqual([16, 41]);
});

it("sends what is queued on both kinds of link before it stops", async () => {
  const [a, b] = [await startPeer(), await startPeer()];
  a.network.dial(b.address).send(message(1));
  b.network.dial(a.address).send(message(2));
  await eventually(() => [a.received, b.received]).toEqual([[2], [1]]);
  a.network.dial(b.address).send(message(3));
  a.links[0].send(message(4));
  await a.streams.flush();
  await a.listener.close(0);
  await eventually(() => b.received.toSorted()).toEqual([1, 3, 4]);
  await eventually(() => b.closed.length).toBe(2);
});
