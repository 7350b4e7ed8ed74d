import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect as connectHttp2 } from "node:http2";
import { connect } from "node:net";
import { join } from "node:path";
import { splitAddress } from "@quorate/runtime";
import { expect, onTestFinished, test } from "vitest";
import { eventually, testCluster } from "../harness/vitest.ts";
import { mint, staticSetup } from "../testing/access.ts";
import { oneNode, sdk, times, used } from "./support.ts";

const execute = "/quorate.v1.OwnershipService/Execute";
const resourceExhausted = "8";

function sessionTo(url, options = {}) {
  const session = connectHttp2(url, { maxSessionMemory: 1024, ...options }).on("error", () => {});
  onTestFinished(() => session.destroy());
  return session;
}

/** Opens a gRPC stream and sends nothing. `ends` gets its status, if it ever ends. */
function idleStream(session, path, token, ends) {
  const headers = { ":method": "POST", ":path": path, "content-type": "application/grpc" };
  const stream = session.request({ ...headers, authorization: `Bearer ${token}` });
  let status = "cut";
  const note = (fields) => {
    status = fields["grpc-status"] ?? status;
  };
  stream.on("response", note).on("trailers", note);
  stream.on("error", () => {}).on("close", () => ends.push(status));
  return stream.resume();
}

const patient = { timeoutMs: 120_000, intervalMs: 200 };

test("20,000 idle streams with the administrator's token lock nobody out", { timeout: 300_000 }, async () => {
  const cluster = await testCluster(oneNode);
  const session = sessionTo(cluster.url);
  const ends = [];
  // In steps, so that the share is what refuses the first of them, and not the backlog.
  for (let count = 2000; count <= 8000; count += 2000) {
    times(2000, () => idleStream(session, execute, cluster.token, ends));
    await eventually(async () => (await used(cluster, "Execute streams")) === count, patient);
  }
  times(12_000, () => idleStream(session, execute, cluster.token, ends));
  await eventually(() => ends.length === 12_000, patient);
  expect(new Set(ends)).toEqual(new Set([resourceExhausted]));

  const { shares } = await cluster.status();
  expect(shares.find(({ name }) => name === "Execute streams").actors).toMatchObject([{ actor: "admin", used: 8000n }]);
  await cluster.client.membership.setPolicy({ policy: { targetVoters: 3 } });
  // With no stream to be had, the SDK makes unary calls.
  await cluster.client.ownership.assignKey({ key: "k", home: "n1" });
  const tenant = sdk(cluster, { token: await mint(cluster, "tenant", ["ownership:read"]) });
  expect((await tenant.ownership.getKey({ key: "k" })).ownership.home).toBe("n1");
  expect(tenant.events).toEqual([]);

  const sameConnection = [];
  idleStream(session, "/quorate.v1.MembershipService/GetStatus", cluster.token, sameConnection).end(Buffer.alloc(5));
  await expect.poll(() => sameConnection, { timeout: 10_000 }).toEqual(["0"]);
  session.destroy();
  await eventually(async () => (await used(cluster, "Execute streams")) <= 1, patient);
});

test("streams that need no token are limited too", async () => {
  const { start, token } = await staticSetup();
  const { url } = await start();
  const [session, ends] = [sessionTo(url), []];
  times(1100, () => idleStream(session, "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", token, ends));
  await expect.poll(() => ends, { timeout: 10_000 }).toEqual(Array(100).fill(resourceExhausted));
});

/** A small limit on descriptors stands in for a large flood. */
const fewDescriptors = `import { execFileSync } from "node:child_process";
  execFileSync("prlimit", ["--pid", String(process.pid), "--nofile=400:400"]);`;

async function startWithFewDescriptors(scheme) {
  const { start, token, dir } = await staticSetup();
  const tls = ["--tls-cert", join(dir, "node/tls.crt"), "--tls-key", join(dir, "node/tls.key")];
  const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(fewDescriptors)}`;
  const { address } = await start(scheme === "https" ? tls : [], { NODE_OPTIONS });
  const trust = { ca: readFileSync(join(dir, "node/ca.crt")), servername: "node.quorate.internal" };
  const open = () => sessionTo(`${scheme}://${address}`, trust);
  async function status() {
    const ends = [];
    const stream = idleStream(open(), "/quorate.v1.MembershipService/GetStatus", token, ends);
    await new Promise((resolve) => stream.end(Buffer.alloc(5)).once("close", resolve));
    return ends[0];
  }
  return { address, token, open, status };
}

const onLinux = test.skipIf(process.platform !== "linux");

onLinux("sockets that make no request give way to the administrator, and are closed, but no idle stream", async () => {
  const ports = ["http", "https"].map(async (scheme) => {
    const { address, token, open, status } = await startWithFewDescriptors(scheme);
    const ends = [];
    idleStream(open(), execute, token, ends);
    expect(await status()).toBe("0");
    const sockets = times(500, () => connect(splitAddress(address)).on("error", () => {}));
    onTestFinished(() => void sockets.map((socket) => socket.destroy()));
    await Promise.all(sockets.map((socket) => once(socket.resume(), "connect")));
    if (scheme === "http") sockets.at(-1).write("POST / HTTP/1.1\r\nhost:");
    expect(await status(), scheme).toBe("0");
    sockets.push(open());
    await eventually(() => sockets.every(({ destroyed }) => destroyed), { what: `idle ${scheme} sockets to close` });
    expect(ends).toEqual([]);
  });
  await Promise.all(ports);
});

onLinux("streams on a connection each cannot take the last descriptor", async () => {
  const { token, open, status } = await startWithFewDescriptors("http");
  const ends = [];
  times(450, () => idleStream(open(), execute, token, ends));
  await eventually(() => ends.includes(resourceExhausted) && ends.length > 350, { timeoutMs: 10_000 });
  expect(await status()).toBe("0");
});
