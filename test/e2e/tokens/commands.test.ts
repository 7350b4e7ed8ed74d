import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { join } from "node:path";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { MembershipService } from "@quorate/api/v1/membership";
import { TokenService } from "@quorate/api/v1/tokens";
import { createClient } from "@quorate/client";
import { expect, onTestFinished, test } from "vitest";
import { eventually, quorate, sharedCluster } from "../harness/vitest.ts";
import { attempt, opened, post, staticSetup } from "../testing/access.ts";
import { peersOf, recovered } from "../testing/recovery.ts";
import { issue, reader, verdict, worker } from "./support.ts";

const cluster = sharedCluster({ nodes: 1, traces: true });

const sha256 = (text) => createHash("sha256").update(text).digest("hex");
const create = async (body, token = cluster().token) =>
  (await post(cluster().url, "TokenService/CreateToken", token, body)).json;

function recorded(filter, count) {
  return eventually(async () => {
    const { records } = await cluster().client.audit.listRecords({ filter });
    return records.length >= count && records;
  });
}

test("a token is printed once, listed and audited without its secret, and works until it is revoked", async () => {
  const { url, local } = cluster();
  const terms = ["--scope", "ownership:read", "--prefix", "ci/", "--expires", "2999-01-31"];
  expect(await cluster().cli("token", "create", "CI", ...terms, "--dry-run")).toMatchObject({ status: 0, stdout: "" });
  const created = await cluster().cli("token", "create", "CI", ...terms);
  expect(created.stdout).toMatch(/^qrc_[\w-]{43}\n$/);
  const token = created.stdout.trim();
  const caller = await post(url, "MembershipService/GetCaller", token);
  expect(caller.json).toMatchObject({ name: "ci", scopes: reader, prefix: "ci/" });
  expect((await cluster().cli("token", "list")).stdout).toMatch(/\nci +ownership:read +ci\/ +2999-01-31T\S+ +admin\n/);

  const mistaken = await cluster().cli("token", "revoke", token);
  expect(mistaken.stderr).toContain("looks like a token's secret");
  expect((await cluster().json("token", "revoke", "ci")).json.receipt.outcome).toBe("OUTCOME_COMMITTED");
  expect(await verdict(url, token)).toBe("unauthenticated");

  const records = await recorded({ target: "ci" }, 2);
  expect(records.map(({ actor, command, detail }) => [actor, command, detail]).sort()).toEqual([
    ["admin", "create-token", 'ownership:read, prefix "ci/", expires 2999-01-31T00:00:00Z'],
    ["admin", "revoke-token", ""],
  ]);
  await recorded({ command: "revoke-token", result: "refused" }, 1);
  const drawnThere = (await create({ name: "curl", scopes: reader })).token;
  expect(await verdict(url, drawnThere)).toBe("curl");
  await recorded({ target: "curl" }, 1);
  await eventually(() => JSON.stringify(cluster().collector.spans).includes("curl"));
  const stored = [cluster().process("n1"), cluster().sink].flatMap(({ dataDir }) =>
    readdirSync(dataDir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")),
  );
  const told = [...local.processes.flatMap(({ logs }) => logs), JSON.stringify(cluster().collector.spans)];
  const everything = [...stored, ...told].join().toLowerCase();
  expect(everything.includes(sha256(token))).toBe(true);
  expect([token, drawnThere].filter((secret) => everything.includes(secret.toLowerCase()))).toEqual([]);
});

test("a retry with the same hash gets the first receipt, and one with another secret is told what to do", async () => {
  const secret = `qrc_${"own".repeat(15)}`;
  const request = { name: "own", scopes: reader, sha256: sha256(secret), idempotencyKey: "own" };
  const first = await create(request);
  expect(await create(request)).toMatchObject({ receipt: first.receipt, token: "" });
  expect(await verdict(cluster().url, secret)).toBe("own");
  expect((await create({ ...request, sha256: "" })).message).toContain("if that of own was lost, revoke it");
});

test("a name has one token, even if many ask for it at once, and none takes a name from the principals file", async () => {
  const { tokens } = cluster().client;
  const reasonOf = (call) =>
    call.then(
      () => "created",
      ({ reason }) => reason,
    );
  const race = Array.from({ length: 6 }, () => reasonOf(issue(cluster(), "raced", reader)));
  expect((await Promise.all(race)).sort()).toEqual([...Array(5).fill("DUPLICATE_TOKEN"), "created"]);
  expect(await reasonOf(issue(cluster(), " Admin", reader))).toBe("DUPLICATE_TOKEN");
  expect(await reasonOf(tokens.revokeToken({ name: "admin" }))).toBe("UNKNOWN_TOKEN");
  expect(await reasonOf(issue(cluster(), "late", reader, { expectedVersion: 99n }))).toBe("STALE_ROSTER");
});

test("nobody grants a scope, a prefix or a life that they lack", async () => {
  const [sooner, expires, later] = [1, 2, 3].map((hours) => timestampFromMs(Date.now() + hours * 3_600_000));
  const own = ["administration:write", "ownership:read"];
  const token = await issue(cluster(), "lead", own, { prefix: "team/", expires });
  const grant = (changes) => {
    const request = { name: "made", scopes: own, prefix: "team/", expires, dryRun: true, ...changes };
    return attempt(cluster().raw(TokenService, { token }), TokenService.method.createToken, request);
  };
  for (const changes of [{}, { prefix: "team/a", expires: sooner }]) expect(await grant(changes)).toBe("OK");
  const beyond = [
    { scopes: worker },
    { prefix: "" },
    { prefix: "team" },
    { scopes: ["administration:write"], prefix: "" },
    { expires: later },
    { expires: undefined },
  ];
  for (const changes of beyond) expect(await grant(changes)).toBe("PermissionDenied");
  const advice = async (terms) => (await create({ name: "made", scopes: own, ...terms }, token)).message;
  expect(await advice({})).toContain('give the new token a prefix that starts with "team/"');
  expect(await advice({ prefix: "team/" })).toContain("give the new token an expiry no later than that");
  await recorded({ actor: "lead", command: "create-token", result: "denied" }, 1);
});

test("a request whose body comes after its token was revoked is denied", async () => {
  const { url, client } = cluster();
  const token = await issue(cluster(), "leaver", ["administration:write"]);
  expect(await verdict(url, token)).toBe("leaver");
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json", expect: "100-continue" };
  const slow = httpRequest(`${url}/quorate.v1.TokenService/CreateToken`, { method: "POST", headers });
  const answered = once(slow, "response");
  await once(slow, "continue");
  await client.tokens.revokeToken({ name: "leaver" });
  slow.end(JSON.stringify({ name: "heir", scopes: ["administration:write"] }));
  expect((await answered)[0].resume().statusCode).toBe(401);
});

test("an expiry ends a token's stream", async () => {
  const token = await issue(cluster(), "brief", ["administration:read"], {
    expires: timestampFromMs(Date.now() + 2000),
  });
  const { ended } = await opened(cluster().raw(MembershipService, { token }).watchStatus({}));
  expect(await ended).toBe("Unauthenticated");
  expect(await verdict(cluster().url, token)).toBe("unauthenticated");
});

test("QUORATE_CREDENTIALS means the file unless --url is given, and the file takes no dry run", async () => {
  const { url, token, local } = cluster();
  const env = { QUORATE_CREDENTIALS: join(local.credentials, "authority"), QUORATE_URL: url, QUORATE_TOKEN: token };
  const run = (...args) => quorate(["token", ...args], { env });
  const [inFile, inCluster, dry] = await Promise.all([
    run("create", "filed", "--scope", "ownership:read"),
    run("create", "kept", "--scope", "ownership:read", "--url", url),
    run("revoke", "admin", "--dry-run"),
  ]);
  expect([inFile.stdout.slice(0, 4), inCluster.stdout.slice(0, 4), dry.status]).toEqual(["qrt_", "qrc_", 2]);
  expect(await verdict(url, token)).toBe("admin");
});

test("an authority with a static roster has no tokens of a cluster", async () => {
  const { start, token } = await staticSetup();
  const { url } = await start();
  const client = createClient({ urls: [url], token });
  onTestFinished(() => client.close());
  await expect(client.tokens.listTokens({})).rejects.toMatchObject({ reason: "STATIC_ROSTER" });
  expect(await verdict(url, "qrc_any")).toBe("unauthenticated");
});

test("a restore warns that revoked tokens work again, and a running authority follows it", async () => {
  const { url, dir } = cluster();
  const node = cluster().process("n1");
  const [backup, peers] = ["backup", "peers.json"].map((name) => join(dir, name));
  const revoked = await issue(cluster(), "revoked", reader);
  await cluster().cli("backup", backup);
  await cluster().client.tokens.revokeToken({ name: "revoked" });
  const newer = await issue(cluster(), "newer", reader);
  expect([await verdict(url, revoked), await verdict(url, newer)]).toEqual(["unauthenticated", "newer"]);

  await node.wipe();
  writeFileSync(peers, peersOf([node]));
  const { stdout } = await cluster().cli(
    "restore",
    backup,
    "--data-dir",
    node.dataDir,
    "--name",
    "n1",
    "--peers",
    peers,
  );
  expect(stdout).toContain("Warning: tokens revoked since the backup work again");
  await recovered(cluster(), [await node.start()]);
  expect([await verdict(url, revoked), await verdict(url, newer)]).toEqual(["revoked", "unauthenticated"]);
  await recorded({ command: "revoke-token", target: "revoked" }, 1);
});
