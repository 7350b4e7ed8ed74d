import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Code, createClient } from "@connectrpc/connect";
import { Health, HealthCheckResponse_ServingStatus as Status } from "@quorate/api/grpc/health";
import { FeedService } from "@quorate/api/internal/v1/audit";
import { PeerService } from "@quorate/api/internal/v1/peer";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { watchCredentials } from "./credentials.ts";
import {
  createCredentials,
  dial,
  internalService,
  loadCredentials,
  renewCredentials,
  SendQueue,
  serveInternal,
  splitAddress,
} from "./index.ts";
import { listen } from "./listen.ts";

const root = mkdtempSync(join(tmpdir(), "quorate-runtime-"));
const log = { debug() {}, info() {}, warn() {}, error() {} };
const home = join(root, "home");

beforeAll(() => createCredentials(home));
afterAll(() => rmSync(root, { recursive: true }));

async function serve(directory = home, address = "127.0.0.1:0", onCall = (_context) => {}) {
  const credentials = watchCredentials(join(directory, "node"), "node", log);
  const services = [
    internalService(FeedService, "audit", { readRecords: () => ({ clusterId: "c" }) }),
    internalService(PeerService, "node", {
      async *exchange(requests, context) {
        onCall(context);
        for await (const { envelopes } of requests) yield { envelopes };
      },
    }),
  ];
  const server = await serveInternal({ credentials, log }, { listen: address, services, problem: () => "blank" });
  onTestFinished(async () => {
    credentials.close();
    await server.close(0);
  });
  return { ...server, credentials };
}

function client(service, address, role, { directory = home, server = "node" } = {}) {
  const connection = dial(address, server, { current: loadCredentials(join(directory, role)) });
  onTestFinished(() => connection.close());
  return createClient(service, connection.transport);
}

/** Relays TCP, and can cut or freeze what passes through it. */
async function relay(target) {
  const sockets = [];
  const server = createServer((near) => {
    const far = connect(splitAddress(target));
    for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  const cut = () => sockets.map((socket) => socket.destroy());
  onTestFinished(() => {
    cut();
    server.close();
  });
  return { address: await listen(server, "127.0.0.1:0"), cut, freeze: () => sockets.map((socket) => socket.unpipe()) };
}

async function openStream(address) {
  const queue = new SendQueue({ limit: 10 });
  onTestFinished(() => queue.close());
  queue.push({});
  const requests = queue.messages((envelopes) => ({ envelopes }));
  const replies = client(PeerService, address, "node").exchange(requests)[Symbol.asyncIterator]();
  expect((await replies.next()).value.envelopes).toHaveLength(1);
  return replies;
}

test("a service answers its own role and denies the others", async () => {
  const { address } = await serve();
  expect(await client(FeedService, address, "audit").readRecords({})).toMatchObject({ clusterId: "c" });
  for (const role of ["node", "authority"]) {
    await expect(client(FeedService, address, role).readRecords({})).rejects.toMatchObject({
      code: Code.PermissionDenied,
    });
  }
});

test("a caller refuses a server of another role", async () => {
  const { address } = await serve();
  await expect(client(Health, address, "authority", { server: "audit" }).check({})).rejects.toThrow(/altnames/);
});

test("health tells live from ready", async () => {
  const health = client(Health, (await serve()).address, "authority");
  expect((await health.check({})).status).toBe(Status.NOT_SERVING);
  expect((await health.check({ service: "live" })).status).toBe(Status.SERVING);
  await expect(health.check({ service: "other" })).rejects.toMatchObject({ code: Code.NotFound });
});

test("a port in use is one line for the operator", async () => {
  const { address } = await serve();
  await expect(serve(home, address)).rejects.toThrow(`cannot listen on ${address}: address already in use`);
});

test("a call right after the server sent GOAWAY and restarted is answered", async () => {
  let server = await serve();
  const feed = client(FeedService, server.address, "audit");
  for (let restart = 0; restart < 10; restart++) {
    expect((await feed.readRecords({})).clusterId).toBe("c");
    await server.close();
    server = await serve(home, server.address);
  }
});

test("a closed socket fails an open stream without waiting for a ping", async () => {
  const wire = await relay((await serve()).address);
  const replies = await openStream(wire.address);
  wire.cut();
  const error = await replies.next().catch((reason) => reason);
  expect(error).toBeInstanceOf(Error);
  expect(error.message).not.toMatch(/PING/);
});

test("a connection that goes silent fails an open stream", async () => {
  const wire = await relay((await serve()).address);
  const replies = await openStream(wire.address);
  wire.freeze();
  await expect(replies.next()).rejects.toThrow(/PING timed out/);
});

test("closing a server ends its open streams", async () => {
  const server = await serve();
  const next = (await openStream(server.address)).next().catch((reason) => reason);
  await server.close();
  expect(await next).toBeInstanceOf(Error);
});

test("a server keeps nothing of the streams that have ended", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const calls = [];
  const wire = await relay((await serve(home, undefined, (context) => calls.push(new WeakRef(context)))).address);
  for (let opened = 0; opened < 3; opened++) await openStream(wire.address);
  collect();
  wire.cut();
  const remaining = () => {
    collect();
    return calls.filter((call) => call.deref()).length;
  };
  await expect.poll(remaining, { timeout: 5000 }).toBe(0);
});

test("every mix of neighbouring steps of a CA rotation connects, and a retired CA does not", async () => {
  const steps = ["before", "new", "retired"].map((name) => join(root, name));
  await createCredentials(steps[0]);
  cpSync(steps[0], steps[1], { recursive: true });
  await renewCredentials(steps[1], { ca: "new", days: 30 });
  cpSync(steps[1], steps[2], { recursive: true });
  await renewCredentials(steps[2], { ca: "retire", days: 30 });

  for (const [serverStep, serverDirectory] of steps.entries()) {
    const { address } = await serve(serverDirectory);
    for (const [clientStep, directory] of steps.entries()) {
      const call = client(FeedService, address, "audit", { directory }).readRecords({});
      const connected = await call.then(Boolean, () => false);
      expect(connected, `server ${serverStep}, client ${clientStep}`).toBe(Math.abs(serverStep - clientStep) < 2);
    }
  }
});

test("a running server keeps its credentials while new ones are half copied, and then takes them up", async () => {
  const [live, next] = [join(root, "live"), join(root, "next")];
  cpSync(home, live, { recursive: true });
  await createCredentials(next);
  const { address, credentials } = await serve(live);
  const copy = (name) => writeFileSync(join(live, "node", name), readFileSync(join(next, "node", name)));

  copy("tls.key");
  credentials.refresh();
  expect((await client(FeedService, address, "audit").readRecords({})).clusterId).toBe("c");
  copy("tls.crt");
  copy("ca.crt");
  const feed = client(FeedService, address, "audit", { directory: next });
  await expect.poll(() => feed.readRecords({}), { timeout: 10_000 }).toMatchObject({ clusterId: "c" });
});
