import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:http2";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { create, toBinary } from "@bufbuild/protobuf";
import { Code, createClient } from "@connectrpc/connect";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";
import { AuditService } from "@quorate/api/v1/audit";
import { AdvanceKeyRequestSchema, OwnershipService } from "@quorate/api/v1/ownership";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { loadStubs } from "../../bench/systems/stubs.ts";
import { eventually, repositoryRoot, sharedCluster } from "../harness/vitest.ts";
import { python, pythonEnvironment } from "../testing/python.ts";

const cluster = sharedCluster({ nodes: 1, authorityArgs: ["--log-level", "debug"] });
const run = promisify(execFile);
const service = OwnershipService.typeName;
// A call that names an origin may be a browser's, and stays with Connect.
const paths = { short: {}, connect: { origin: "http://localhost" } };
const tokens = {};

beforeAll(async () => {
  tokens.admin = cluster().token;
  tokens.reader = await cluster().local.createToken("reader", ["ownership:read"]);
  tokens.narrow = await cluster().local.createToken("narrow", ["ownership:write"], "other/");
  await cluster().client.ownership.assignKey({ key: "k", home: "n1" });
});

const cases = [
  { key: "k", code: 0, message: /^$/ },
  { key: "missing", code: Code.NotFound, message: /missing/ },
  { key: "", code: Code.InvalidArgument, message: /key/ },
  { key: "k", token: "none", code: Code.Unauthenticated, message: /unknown, expired or revoked/ },
  { key: "k", token: "reader", code: Code.PermissionDenied, message: /needs the scope ownership:write$/ },
  { key: "k", token: "narrow", code: Code.PermissionDenied, message: /beyond the token's prefix/ },
  { key: "k", headers: { "quorate-generation": "9".repeat(19) }, code: Code.FailedPrecondition, message: /lacks/ },
  { key: "k".repeat(1_100_000), code: Code.ResourceExhausted, message: /larger than the limit of 1 MiB/ },
];

const bearer = (name = "admin") => ({ authorization: `Bearer ${tokens[name] ?? name}` });
const succeeded = ({ ownership }) => ({ code: 0, message: "", epoch: String(ownership.epoch) });
const ended = () =>
  cluster()
    .authority.logs.filter((line) => line.includes('"call ended"'))
    .map((line) => JSON.parse(line));

function generatedClient() {
  const sessionManager = new Http2SessionManager(cluster().url);
  onTestFinished(() => sessionManager.abort());
  return createClient(OwnershipService, createGrpcTransport({ baseUrl: cluster().url, sessionManager }));
}

function withInput(program, args, input, env?) {
  const running = run(program, args, { env });
  running.child.stdin.end(JSON.stringify(input));
  return running;
}

const pythonCaller = `
import grpc, json, sys
from quorate.v1 import ownership_pb2 as messages, ownership_pb2_grpc as stubs
stub = stubs.OwnershipServiceStub(grpc.insecure_channel(sys.argv[1], [("grpc.enable_http_proxy", 0)]))
def call(key, headers):
    try:
        answer = stub.AdvanceKey(messages.AdvanceKeyRequest(key=key), metadata=list(headers.items()), timeout=30)
        return {"code": 0, "message": "", "epoch": str(answer.ownership.epoch)}
    except grpc.RpcError as error:
        return {"code": error.code().value[0], "message": error.details()}
print(json.dumps([call(**each) for each in json.load(sys.stdin)]))
`;

/** Each makes the calls, and gives what it was told. */
const clients = {
  Connect(calls) {
    const client = generatedClient();
    const failed = ({ code, rawMessage }) => ({ code, message: rawMessage });
    return Promise.all(
      calls.map(({ key, headers }) => client.advanceKey({ key }, { headers }).then(succeeded, failed)),
    );
  },

  "grpc-js"(calls) {
    const open = loadStubs(join(repositoryRoot, "proto"), ["quorate/v1/ownership.proto"]);
    const call = ({ key, headers }) => {
      const stubs = open(cluster().authority.address, headers);
      onTestFinished(stubs.close);
      // It leaves some of Connect's escapes as they are.
      const failed = ({ code, details }) => ({ code, message: headers.origin ? decodeURIComponent(details) : details });
      return stubs.call("OwnershipService/AdvanceKey", { key }, 30_000).then(succeeded, failed);
    };
    return Promise.all(calls.map(call));
  },

  grpcurl(calls, skip) {
    skip(!process.env.CI && spawnSync("grpcurl", ["-version"]).status !== 0, "grpcurl is not on PATH");
    const call = ({ key, headers }) => {
      const flags = Object.entries(headers).flatMap((header) => ["-rpc-header", header.join(": ")]);
      const args = ["-plaintext", ...flags, "-d", "@", cluster().authority.address, `${service}/AdvanceKey`];
      return withInput("grpcurl", args, { key }).then(
        ({ stdout }) => succeeded(JSON.parse(stdout)),
        ({ code, stderr }) => ({ code: code - 64, message: /Message: (.*)/.exec(stderr)?.[1] ?? stderr }),
      );
    };
    return Promise.all(calls.map(call));
  },

  async Python(calls, skip) {
    const env = await pythonEnvironment(cluster(), skip);
    return JSON.parse((await withInput(python, ["-c", pythonCaller, cluster().authority.address], calls, env)).stdout);
  },
};

function frame(bytes, flags = 0) {
  const prefix = Buffer.from([flags, 0, 0, 0, 0]);
  prefix.writeUInt32BE(bytes.length, 1);
  return Buffer.concat([prefix, bytes]);
}

const good = frame(toBinary(AdvanceKeyRequestSchema, create(AdvanceKeyRequestSchema, { key: "k" })));

/** Sends each piece in a DATA frame of its own. */
async function raw(method, pieces, headers, { typeName = service, stalls = false } = {}) {
  const session = connect(cluster().url);
  onTestFinished(() => session.destroy());
  const stream = session.request({
    ":method": "POST",
    ":path": `/${typeName}/${method}`,
    "content-type": "application/grpc",
    ...bearer(),
    ...headers,
  });
  const answer = Promise.all([once(stream, "response"), once(stream, "trailers"), text(stream)]);
  for (const piece of pieces) await new Promise((written) => stream.write(piece, written));
  if (!stalls) stream.end();
  const [[response], [trailers]] = await answer;
  return { code: Number(trailers["grpc-status"]), message: trailers["grpc-message"], response };
}

describe.each(Object.keys(paths))("the %s path", (path) => {
  test.for(Object.keys(clients))("gives %s the right answers", async (name, { skip }) => {
    const before = ended().length;
    const calls = cases.map(({ key, token, headers }) => ({
      key,
      headers: { ...bearer(token), ...headers, ...paths[path] },
    }));
    const answers = await clients[name](calls, skip);
    expect(answers).toMatchObject(
      cases.map(({ code, message }) => ({ code, message: expect.stringMatching(message) })),
    );
    expect(answers[0].epoch).toMatch(/^[1-9]\d*$/);

    const logged = () =>
      ended()
        .slice(before)
        .filter(({ method }) => method === "AdvanceKey");
    await eventually(() => logged().length === cases.length);
    expect(logged().map(({ shortPath }) => shortPath)).toEqual(cases.map(() => path === "short"));
    expect(logged().map(({ code }) => code)).toEqual(expect.arrayContaining(["ok", "LIMIT_EXCEEDED", "CLUSTER_LOST"]));
  });

  test.each([
    ["a message that comes a byte at a time", [...good].map((byte) => Buffer.from([byte])), 0],
    ["no message", [], Code.Unimplemented],
    ["two messages", [good, good], Code.Unimplemented],
    ["half a message", [good.subarray(0, -1)], Code.Internal],
    ["half a prefix", [good.subarray(0, 3)], Code.Internal],
    ["bytes that are no message", [frame(Buffer.from([0x0a, 0xff]))], Code.Internal],
    ["compression that was not announced", [frame(good.subarray(5), 1)], Code.Internal],
  ])("answers %s", async (_, pieces, code) => {
    expect((await raw("AdvanceKey", pieces, paths[path])).code).toBe(code);
  });

  test("says which cluster answers", async () => {
    const { response } = await raw("AdvanceKey", [good], paths[path]);
    expect(response["quorate-cluster"]).toBe((await cluster().status()).clusterId);
    expect(response["content-type"]).toBe("application/grpc+proto");
  });

  test("ends a call at its deadline while the sink is frozen", async () => {
    const { pid } = cluster().sink;
    process.kill(pid, "SIGSTOP");
    onTestFinished(() => void process.kill(pid, "SIGCONT"));
    const started = performance.now();
    const headers = { ...paths[path], "grpc-timeout": "300m" };
    const { code } = await raw("VerifyChain", [frame(Buffer.alloc(0))], headers, { typeName: AuditService.typeName });
    expect(code).toBe(Code.Unavailable);
    expect(performance.now() - started).toBeLessThan(2500);
  });

  test("ends a call at its deadline if its request stops half way", async () => {
    const headers = { ...paths[path], "grpc-timeout": "200m" };
    const before = ended().length;
    const { code } = await raw("GetKey", [good.subarray(0, -1)], headers, { stalls: true });
    expect(code).toBe(Code.DeadlineExceeded);
    const logged = await eventually(() =>
      ended()
        .slice(before)
        .find(({ method }) => method === "GetKey"),
    );
    expect(logged.code).toBe("deadline_exceeded");
  });

  test("answers an Execute stream's requests, and then ends it for one that is too large", async () => {
    const advance = (id, key) => ({
      id,
      session: { id: `both-${path}`, sequence: id },
      commands: [{ kind: { case: "advance", value: { key } } }],
    });
    const refused = new Map();
    async function* requests() {
      yield* [advance(1n, "k"), advance(2n, "missing")];
      // Connect would drop the requests that came in one read with the large one.
      await eventually(() => refused.size === 2);
      yield advance(3n, "k".repeat(1_100_000));
    }
    const reading = async () => {
      const responses = generatedClient().execute(requests(), { headers: { ...bearer(), ...paths[path] } });
      for await (const { id, results } of responses) refused.set(id, results[0].refusal !== undefined);
    };
    await expect(reading()).rejects.toThrow(/larger than the limit of 1 MiB/);
    expect(Object.fromEntries(refused)).toEqual({ 1: false, 2: true });
  });

  test("takes a caller that leaves out of the line", async () => {
    const [client, name] = [generatedClient(), `line-${path}`];
    const headers = { ...bearer(), ...paths[path] };
    const ttl = { seconds: 30n };
    const waiters = async () => (await cluster().client.ownership.getLease({ name })).lease.waiters.length;
    await client.acquireLease({ name, holder: "first", ttl }, { headers });
    const leaving = new AbortController();
    const waiting = client.acquireLease(
      { name, holder: "second", ttl, wait: true },
      { headers, signal: leaving.signal },
    );
    await eventually(async () => (await waiters()) === 1);
    leaving.abort();
    await expect(waiting).rejects.toMatchObject({ code: Code.Canceled });
    await eventually(async () => (await waiters()) === 0);
  });

  test("gives each of many writes at once its own answer", async () => {
    const client = generatedClient();
    const headers = { ...bearer(), ...paths[path] };
    const keys = Array.from({ length: 300 }, (_, at) => `${path}/${at}`);
    const answers = await Promise.allSettled(
      keys.map((key, at) => client.assignKey({ key, home: at % 3 ? "n1" : "nobody" }, { headers })),
    );
    expect(answers.map(({ value }) => value?.ownership.key)).toEqual(keys.map((key, at) => (at % 3 ? key : undefined)));
    expect(new Set(answers.flatMap(({ value }) => value?.ownership.epoch ?? [])).size).toBe(200);
  });
});
