import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { Code } from "@connectrpc/connect";
import { Reason } from "@quorate/api/v1/errors";
import { EventKind, OwnershipService } from "@quorate/api/v1/ownership";
import { describe, expect, test } from "vitest";
import { bundlePath, eventually, repositoryRoot, sharedCluster } from "./harness/vitest.ts";
import { python, pythonEnvironment } from "./testing/python.ts";

const cluster = sharedCluster({ nodes: 3, audit: false });
const run = promisify(execFile);
const reasonsOf = async (calls) => (await Promise.allSettled(calls)).map((each) => each.reason?.reason ?? "ok");

async function post(method, body) {
  const response = await fetch(`${cluster().url}/quorate.v1.OwnershipService/${method}`, {
    method: "POST",
    headers: { authorization: `Bearer ${cluster().token}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  return response.json();
}

describe.each([
  ["the SDK", "sdk/", () => cluster().client.ownership],
  ["plain unary calls", "unary/", () => cluster().raw(OwnershipService)],
])("through %s", (_, prefix, connect) => {
  test("the first assignment wins, and the others learn the winner", async () => {
    const keys = connect();
    const answers = await Promise.all(["n1", "n2", "n3"].map((home) => keys.assignKey({ key: `${prefix}race`, home })));
    const winners = answers.filter(({ created }) => created);
    expect(winners).toHaveLength(1);
    for (const { ownership } of answers) expect(ownership).toEqual(winners[0].ownership);
  });

  test("each change issues a higher epoch, also after the key is forgotten", async () => {
    const keys = connect();
    const key = `${prefix}life`;
    const assigned = (await keys.assignKey({ key, home: "n1" })).ownership;
    const moved = (await keys.transferKey({ key, home: "n2", expectedEpoch: assigned.epoch })).ownership;
    const advanced = (await keys.advanceKey({ key })).ownership;
    expect(advanced.home).toBe("n2");
    await expect(keys.advanceKey({ key, expectedEpoch: moved.epoch })).rejects.toMatchObject({ code: Code.Aborted });
    expect(await keys.checkKey({ key, epoch: moved.epoch })).toMatchObject({ current: false, ownership: advanced });
    expect(await keys.checkKey({ key, epoch: advanced.epoch })).toMatchObject({ current: true });

    await keys.forgetKey({ key, expectedEpoch: advanced.epoch });
    await expect(keys.getKey({ key })).rejects.toMatchObject({ code: Code.NotFound });
    const again = (await keys.assignKey({ key, home: "n3" })).ownership;
    expect(assigned.epoch < moved.epoch && moved.epoch < advanced.epoch && advanced.epoch < again.epoch).toBe(true);
  });

  test("a retry with the same idempotency key takes effect once", async () => {
    const keys = connect();
    const key = `${prefix}retry`;
    await keys.assignKey({ key, home: "n1" });
    const first = await keys.advanceKey({ key, idempotencyKey: key });
    expect(await keys.advanceKey({ key, idempotencyKey: key })).toEqual(first);
    expect((await keys.getKey({ key })).ownership).toEqual(first.ownership);
    await expect(keys.forgetKey({ key, idempotencyKey: key })).rejects.toMatchObject({ code: Code.InvalidArgument });
  });
});

test("JSON over HTTP/1.1 can assign and read a key", async () => {
  const { ownership } = await post("AssignKey", { key: "json", home: "n2" });
  expect(await post("GetKey", { key: "json" })).toEqual({ ownership });
  expect(ownership).toMatchObject({ key: "json", home: "n2" });
});

test("the key commands print tables, JSON and refusals", async () => {
  const assigned = await cluster().json("key", "assign", "cli/\u001b[31m", "n1");
  const { key, epoch } = assigned.json.ownership;
  expect((await cluster().cli("key", "list", "cli/")).stdout).toMatch(
    /^KEY +HOME +EPOCH\ncli\/\\u001b\[31m +n1 +\d+\n$/,
  );
  expect(await cluster().cli("key", "check", key, epoch)).toMatchObject({ status: 0, stdout: "current\n" });
  expect((await cluster().json("key", "transfer", key, "n2")).json.ownership.home).toBe("n2");
  expect(await cluster().json("key", "check", key, epoch)).toMatchObject({ status: 1, json: { current: false } });
  expect(await cluster().json("key", "advance", key, "--expect-epoch", epoch)).toMatchObject({
    status: 1,
    json: { code: "aborted", reason: "STALE_EPOCH" },
  });
  expect((await cluster().cli("key", "forget", key)).status).toBe(0);
  expect(await cluster().json("key", "get", key)).toMatchObject({ status: 1, json: { reason: "UNKNOWN_KEY" } });
});

test("a list is in order, by prefix, and paged", async () => {
  const { ownership } = cluster().client;
  const keys = Array.from({ length: 2500 }, (_, index) => `page/${String(index).padStart(4, "0")}`);
  await Promise.all([...keys, "page", "pagf"].toReversed().map((key) => ownership.assignKey({ key, home: "n1" })));
  const first = await ownership.listKeys({ prefix: "page/", pageSize: 2 });
  const second = await ownership.listKeys({ prefix: "page/", pageSize: 2, pageToken: first.nextPageToken });
  expect([...first.ownerships, ...second.ownerships].map(({ key }) => key)).toEqual(keys.slice(0, 4));
  expect((await cluster().json("key", "list", "page/")).json.ownerships.map(({ key }) => key)).toEqual(keys);
});

test("a watch replays from a revision, and the command prints what happens next", async () => {
  const { ownership } = cluster().client;
  const { revision } = await ownership.listKeys({ prefix: "watched/" });
  const command = cluster().cli("key", "watch", "watched/");
  await eventually(() => command.output.stderr.includes("watching"));
  await ownership.assignKey({ key: "watched/a", home: "n1" });
  await ownership.assignKey({ key: "unwatched", home: "n1" });
  await ownership.forgetKey({ key: "watched/a" });
  await eventually(() => /^\d+ +assigned +watched\/a .*\n\d+ +forgotten +watched\/a .*\n$/.test(command.output.stdout));
  command.child.kill();

  const kinds = [];
  for await (const { events } of ownership.watch({ prefix: "watched/", afterRevision: revision })) {
    if (kinds.push(...events.map(({ kind }) => kind)) >= 2) break;
  }
  expect(kinds).toEqual([EventKind.ASSIGNED, EventKind.FORGOTTEN]);
});

test("a call that is malformed or past a limit fails alone", async () => {
  const { ownership } = cluster().client;
  const requests = [
    { key: "x".repeat(512), home: "n1" },
    { key: "é".repeat(257), home: "n1" },
    { key: "", home: "n1" },
    { key: "homeless", home: "nobody" },
    { key: "x".repeat(2 ** 21), home: "n1" },
    { key: "fine", home: "n1" },
  ];
  expect(await reasonsOf(requests.map((request) => ownership.assignKey(request)))).toEqual([
    "ok",
    "LIMIT_EXCEEDED",
    "INVALID_REQUEST",
    "UNKNOWN_MEMBER",
    "LIMIT_EXCEEDED",
    "ok",
  ]);
});

test("a batch of more than 1,024 is refused, and the stream goes on", async () => {
  const query = { kind: { case: "key", value: "any" } };
  async function* requests() {
    yield { id: 1n, queries: Array(1025).fill(query) };
    yield { id: 2n, queries: Array(1024).fill(query) };
  }
  const answers = {};
  for await (const { id, refusal, results } of cluster().raw(OwnershipService).execute(requests())) {
    answers[id] = refusal?.reason ?? results.length;
  }
  expect(answers).toEqual({ 1: Reason.LIMIT_EXCEEDED, 2: 1024 });
});

test("a token with a prefix is held to it in writes, reads, lists and watches", async () => {
  const token = await cluster().local.createToken("tenant", ["ownership:read", "ownership:write"], "tenant/");
  const { ownership } = await eventually(async () => {
    const client = cluster().local.connect(cluster().urls, token);
    await client.membership.getCaller({});
    return client;
  });
  const outcomes = (key) => [
    ownership.assignKey({ key, home: "n1" }),
    ownership.checkKey({ key, epoch: 1n }),
    ownership.listKeys({ prefix: key }),
    ownership.watch({ prefix: key })[Symbol.asyncIterator]().next(),
  ];
  expect(await reasonsOf([...outcomes("other/a"), ...outcomes("tenant/a")])).toEqual([
    ...Array(4).fill("PERMISSION_DENIED"),
    ...Array(4).fill("ok"),
  ]);
});

test("a program that imports the SDK loads no server code, and exits once its client is idle", async () => {
  const sdk = join(dirname(bundlePath()), "sdk.mjs");
  // It shares the operations' definitions with the state machine, but neither applies a log nor reads a snapshot.
  const serverCode =
    /sqlite|^\/\/ (services|libs\/(?!api|client|short-path|state)|libs\/state\/src\/(apply|pages)\.ts)/m;
  expect(readFileSync(sdk, "utf8")).not.toMatch(serverCode);
  const program = `
    const { createClient } = await import(process.argv[1]);
    const { ownership } = createClient({ urls: [process.argv[2]], token: process.env.TOKEN });
    await ownership.assignKey({ key: "idle", home: "n1" });
    await ownership.listKeys({ prefix: "idle" });
    console.log((await ownership.getKey({ key: "idle" })).ownership.home);`;
  const options = { env: { TOKEN: cluster().token }, timeout: 20_000 };
  const { stdout } = await run(process.execPath, ["--input-type=module", "-e", program, sdk, cluster().url], options);
  expect(stdout).toBe("n1\n");
});

test("a Python client generated from the protos holds a lease and reads the roster", async ({ skip }) => {
  const env = await pythonEnvironment(cluster(), skip);
  const { stdout } = await run(python, ["examples/python/lease.py"], { cwd: repositoryRoot, env });
  expect(stdout).toMatch(
    /^acquired reports at epoch (\d+)\na rival got FAILED_PRECONDITION\nrenewed at epoch \1\nreleased at epoch \1\none presence kept shard\/1 shard\/2 shard\/3 for longer than their time\nclosing it left 0\nvoters: n1 n2 n3\n$/,
  );
});
