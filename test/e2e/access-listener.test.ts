import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, get } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { connect } from "node:tls";
import { promisify } from "node:util";
import { Code, createClient } from "@connectrpc/connect";
import { createConnectTransport, createGrpcTransport, createGrpcWebTransport } from "@connectrpc/connect-node";
import { Reason, RefusalSchema } from "@quorate/api/v1/errors";
import { MembershipService } from "@quorate/api/v1/membership";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { Role } from "@quorate/api/v1/roster";
import { renewCredentials, splitAddress } from "@quorate/runtime";
import { expect, onTestFinished, test } from "vitest";
import { eventually, quorate } from "./harness/vitest.ts";
import { loggedAddress, post, staticSetup } from "./testing/access.ts";

const protocols = (options) => ({
  grpc: createGrpcTransport(options),
  "gRPC-Web over HTTP/1.1": createGrpcWebTransport({ ...options, httpVersion: "1.1" }),
  "gRPC-Web over HTTP/2": createGrpcWebTransport({ ...options, httpVersion: "2" }),
  "Connect over HTTP/1.1": createConnectTransport({ ...options, httpVersion: "1.1" }),
  "JSON over HTTP/2": createConnectTransport({ ...options, httpVersion: "2", useBinaryFormat: false }),
});

async function expectEveryProtocol(options, token) {
  const headers = { authorization: `Bearer ${token}` };
  for (const [name, transport] of Object.entries(protocols(options))) {
    const client = createClient(MembershipService, transport);
    expect((await client.getStatus({}, { headers })).members, name).toHaveLength(2);
    const watch = client.watchStatus({}, { headers })[Symbol.asyncIterator]();
    expect((await watch.next()).value.status.members, name).toHaveLength(2);
    const tooLarge = await client.addMember({ name: "x".repeat(70_000) }, { headers }).catch((error) => error);
    expect(tooLarge.findDetails(RefusalSchema), name).toMatchObject([{ reason: Reason.LIMIT_EXCEEDED }]);
    await expect(client.getStatus({}), name).rejects.toMatchObject({ code: Code.Unauthenticated });
  }
}

test("one port answers gRPC, gRPC-Web and JSON, over both versions of HTTP", async () => {
  const { start, token } = await staticSetup();
  await expectEveryProtocol({ baseUrl: (await start()).url }, token);
});

test("with TLS the port answers every protocol, takes no plaintext, and reloads its certificate", async () => {
  const { start, token, dir } = await staticSetup();
  const [cert, key] = [join(dir, "public.crt"), join(dir, "public.key")];
  const install = () => {
    copyFileSync(join(dir, "node/tls.crt"), cert);
    copyFileSync(join(dir, "node/tls.key"), key);
  };
  install();
  const { address, url } = await start(["--tls-cert", cert, "--tls-key", key]);
  const nodeOptions = { ca: readFileSync(join(dir, "node/ca.crt")), servername: "node.quorate.internal" };
  await expectEveryProtocol({ baseUrl: `https://${address}`, nodeOptions }, token);
  await expect(post(url, "MembershipService/GetStatus", token)).rejects.toThrow();

  async function serial() {
    const socket = connect({ ...splitAddress(address), ...nodeOptions });
    await once(socket, "secureConnect");
    const { serialNumber } = socket.getPeerX509Certificate();
    socket.destroy();
    return serialNumber;
  }
  const before = await serial();
  await renewCredentials(dir, { ca: "same", days: 30 });
  install();
  await eventually(async () => (await serial()) !== before);
});

test("plaintext stays on loopback unless the operator says otherwise", async ({ skip }) => {
  skip(process.platform !== "linux", "elsewhere a wildcard can share a port with loopback");
  const { args, start } = await staticSetup();
  expect((await quorate(["serve", "authority", "--help"])).stdout).toMatch(/default:\s+"127\.0\.0\.1:7400"/);
  // The port is taken, so getting past the check shows as a failure to bind, and nothing is ever exposed.
  const { port } = splitAddress((await start()).address);
  for (const host of ["0.0.0.0", "[::]"]) {
    const { status, stderr } = await quorate([...args, "--listen", `${host}:${port}`]);
    expect(status).toBe(1);
    expect(stderr).toMatch(/^error: .* is not a loopback address.*--insecure-plaintext\n$/);
  }
  const waived = await quorate([...args, "--listen", `0.0.0.0:${port}`, "--insecure-plaintext"]);
  expect(waived.stderr).toBe(`error: cannot listen on 0.0.0.0:${port}: address already in use\n`);
});

test.each([
  ["http/protobuf", "application/x-protobuf"],
  ["http/json", "application/json"],
])("spans that are still queued at SIGTERM are sent as %s", async (protocol, type) => {
  const exports = [];
  const collector = createServer(async (request, response) => {
    exports.push({ path: request.url, type: request.headers["content-type"], body: await text(request) });
    response.end();
  });
  await once(collector.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => collector.close().closeAllConnections());
  const { start, token } = await staticSetup();
  const { url, service } = await start([], {
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
    OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
    OTEL_BSP_SCHEDULE_DELAY: "600000",
  });
  await post(url, "MembershipService/Bootstrap", token);
  await service.stop();
  const body = expect.stringContaining("quorate.v1.MembershipService/Bootstrap");
  await expect.poll(() => exports).toEqual([{ path: "/v1/traces", type, body }]);
});

test("only the named origins may read answers from a page", async () => {
  const { start, token } = await staticSetup();
  const { url } = await start(["--cors-origin", "https://OPS.example.com/"]);
  const rpc = "MembershipService/GetStatus";
  const preflight = (origin) => fetch(`${url}/quorate.v1.${rpc}`, { method: "OPTIONS", headers: { origin } });

  const allowed = await preflight("https://ops.example.com");
  expect(allowed.status).toBe(204);
  expect(allowed.headers.get("access-control-allow-headers")).toMatch(/Authorization/);
  expect((await preflight("https://other.example.com")).headers.has("access-control-allow-origin")).toBe(false);
  for (const bearer of [token, "wrong"]) {
    const { headers } = await post(url, rpc, bearer, {}, { origin: "https://ops.example.com" });
    expect(headers.get("access-control-allow-origin")).toBe("https://ops.example.com");
    expect(headers.get("access-control-expose-headers")).toMatch(/Grpc-Status.*quorate-generation/);
  }
});

test("a static roster is served, and every command is refused", async () => {
  const { start, token } = await staticSetup();
  const { url } = await start();
  const headers = { authorization: `Bearer ${token}` };
  const transport = createGrpcTransport({ baseUrl: url });
  const [membership, ownership] = [MembershipService, OwnershipService].map((each) => createClient(each, transport));

  expect(await membership.getStatus({}, { headers })).toMatchObject({
    members: [
      { name: "a", role: Role.VOTER },
      { name: "b", role: Role.LEARNER },
    ],
    authority: { staticRoster: true },
  });
  const commands = MembershipService.methods
    .filter(({ output }) => output.field.receipt)
    .map(({ localName }) => membership[localName]);
  expect(commands).toHaveLength(15);
  for (const command of [...commands, ownership.assignKey, ownership.acquireLease, ownership.resumeLeases]) {
    const error = await command({}, { headers }).catch((reason) => reason);
    expect(error.code).toBe(Code.FailedPrecondition);
    expect(error.findDetails(RefusalSchema)).toMatchObject([{ reason: Reason.STATIC_ROSTER, retryable: false }]);
  }
});

test("what stops an authority from starting is one line that names the cause", async () => {
  const { start, args, roster, dir, credentials } = await staticSetup();
  const { address } = await start();
  const fails = async (extra, cause) => {
    const { status, stderr } = await quorate([...args, "--listen", "127.0.0.1:0", ...extra]);
    expect(status).toBe(1);
    expect(stderr).toMatch(/^error: .*\n$/);
    expect(stderr).toMatch(cause);
  };
  await fails(["--listen", address], "address already in use");
  await fails(["--credentials", join(dir, "nowhere")], "quorate init");
  await fails(["--credentials", join(dir, "node")], "the node role's credentials");
  await fails(["--tls-cert", join(dir, "node/tls.crt"), "--tls-key", join(dir, "audit/tls.key")], "is not the");
  writeFileSync(roster, '[{"id": "a", "address": "127.0.0.1:1", "nonvoter": true}]');
  await fails([], 'unknown field "nonvoter"');
  writeFileSync(roster, '[{"id": "a", "address": "127.0.0.1:1"}]');
  writeFileSync(join(credentials, "principals.json"), '{"version": 2}');
  await fails([], "needs a newer Quorate");
});

test("a misspelt field in JSON is refused rather than ignored", async () => {
  const { start, token } = await staticSetup();
  const { json } = await post((await start()).url, "MembershipService/RemoveMember", token, {
    name: "a",
    dryrun: true,
  });
  expect(json).toMatchObject({ code: "invalid_argument", message: expect.stringContaining("dryrun") });
});

test("pages carry a strict content security policy, and no path reaches another file", async () => {
  const { address, url } = await (await staticSetup()).start();
  expect((await fetch(url)).headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self';/);
  for (const path of ["/../quorate.mjs", "/%2e%2e/quorate.mjs", "/quorate.mjs"]) {
    const [response] = await once(get({ ...splitAddress(address), path }), "response");
    expect(response.resume().statusCode).toBe(404);
  }
});

test("metrics count requests, refusals and denials, and give the certificate's expiry", async () => {
  const { start, token } = await staticSetup();
  const { url, service } = await start(["--metrics-listen", "127.0.0.1:0"]);
  await post(url, "MembershipService/GetStatus", token);
  await post(url, "MembershipService/GetStatus", "wrong");
  await post(url, "MembershipService/Bootstrap", token);
  const page = await (await fetch(`http://${loggedAddress(service, "serving metrics")}/metrics`)).text();
  expect(page).toContain('quorate_requests_total{method="GetStatus",code="ok"} 1');
  expect(page).toContain('quorate_denials_total{code="unauthenticated"} 1');
  expect(page).toContain('quorate_refusals_total{reason="STATIC_ROSTER"} 1');
  const expiry = Number(/^quorate_certificate_expiry_timestamp_seconds\{role="authority"\} (\d+)/m.exec(page)[1]);
  expect((expiry - Date.now() / 1000) / 86_400).toBeCloseTo(365, 1);
});

test("grpcurl finds the services by reflection and checks health, with no token", async ({ skip }) => {
  skip(!process.env.CI && spawnSync("grpcurl", ["-version"]).status !== 0, "grpcurl is not on PATH");
  const { address } = await (await staticSetup()).start();
  const grpcurl = async (...args) => (await promisify(execFile)("grpcurl", ["-plaintext", address, ...args])).stdout;
  expect(await grpcurl("list")).toMatch(/AuditService\n.*MembershipService\n.*OwnershipService\n/);
  expect(await grpcurl("describe", "quorate.v1.OwnershipService.AcquireLease")).toContain("AcquireLeaseRequest");
  expect(await grpcurl("grpc.health.v1.Health/Check")).toContain('"SERVING"');
});
