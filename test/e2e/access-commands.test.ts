import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadCredentials } from "@quorate/runtime";
import { expect, test } from "vitest";
import { quorate } from "./harness/vitest.ts";
import { post, scratchDirectory, staticSetup } from "./testing/access.ts";

function contents(dir) {
  const files = readdirSync(dir, { recursive: true }).filter((name) => statSync(join(dir, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, readFileSync(join(dir, name), "utf8")]));
}

test("init writes private files, stores no token for the authority, and changes nothing when run again", async () => {
  const dir = join(scratchDirectory(), "new", "credentials");
  expect((await quorate(["init", dir])).status).toBe(0);
  const first = contents(dir);
  for (const name of ["admin.token", "node/join.token", "ca/ca.pem", "node/tls.key", "authority/principals.json"]) {
    expect(statSync(join(dir, name)).mode & 0o077, name).toBe(0);
  }
  expect(first["authority/principals.json"]).not.toContain(first["admin.token"].trim());
  expect(await quorate(["init", dir])).toMatchObject({ status: 0, stdout: expect.stringContaining("is complete") });
  expect(contents(dir)).toEqual(first);
});

test("init finishes a half-made directory and keeps what is there", async () => {
  const { dir, start, token } = await staticSetup();
  rmSync(join(dir, "authority"), { recursive: true });
  rmSync(join(dir, "audit/tls.crt"));
  const { "audit/tls.key": _, ...kept } = contents(dir);
  expect((await quorate(["init", dir])).status).toBe(0);
  expect(contents(dir)).toMatchObject(kept);
  expect(loadCredentials(join(dir, "audit")).ca).toBe(loadCredentials(join(dir, "node")).ca);
  expect((await post((await start()).url, "MembershipService/GetCaller", token)).json.name).toBe("admin");
});

test("init says why it cannot finish without the CA, or without a token that is in use", async () => {
  const { dir, credentials } = await staticSetup();
  rmSync(join(dir, "admin.token"));
  expect(await quorate(["init", dir])).toMatchObject({ status: 1, stderr: expect.stringContaining("only its hash") });
  await quorate(["token", "revoke", "admin", "--credentials", credentials]);
  expect((await quorate(["init", dir])).status).toBe(0);
  expect(existsSync(join(dir, "admin.token"))).toBe(false);

  for (const name of ["ca", "audit"]) rmSync(join(dir, name), { recursive: true });
  const before = contents(dir);
  expect(await quorate(["init", dir])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("ca.pem is missing"),
  });
  expect(contents(dir)).toEqual(before);
});

test("a token is printed once, listed without its secret, and works until it is revoked", async () => {
  const { credentials, start } = await staticSetup();
  const { url } = await start();
  const token = (...args) => quorate(["token", ...args, "--credentials", credentials]);
  const created = await token("create", "CI", "--scope", "ownership:read", "--prefix", "ci/", "--expires", "90d");
  expect(created.stdout).toMatch(/^qrt_[\w-]{43}\n$/);
  expect(created.stderr).toContain("Every authority");
  const caller = async () => (await post(url, "MembershipService/GetCaller", created.stdout.trim())).json;
  expect(await caller()).toMatchObject({ name: "ci", scopes: ["ownership:read"], prefix: "ci/" });

  const { tokens } = JSON.parse((await token("list", "--json")).stdout);
  expect(tokens[2]).toEqual({ name: "ci", scopes: ["ownership:read"], prefix: "ci/", expires: expect.any(String) });
  expect((await token("create", "ci", "--scope", "ownership:read")).stderr).toContain("exists");
  expect((await token("revoke", "ci")).status).toBe(0);
  expect((await caller()).code).toBe("unauthenticated");
});

test("a token that makes no sense is refused in one line, and the file is unchanged", async () => {
  const { dir, credentials } = await staticSetup();
  const before = contents(dir);
  const create = (...args) => quorate(["token", "create", ...args, "--credentials", credentials]);
  const results = await Promise.all([
    create("system:autopilot", "--scope", "ownership:read"),
    create("x", "--scope", "ownership:all"),
    create("x", "--scope", "administration:read", "--prefix", "a/"),
    create("x", "--scope", "ownership:read", "--expires", "2001-01-01"),
    create("x", "--scope", "ownership:read", "--expires", "2999-02-31"),
  ]);
  for (const { status, stdout, stderr } of results) {
    expect(status).not.toBe(0);
    expect(stdout + stderr).toMatch(/^error: .*\n$/);
  }
  expect(contents(dir)).toEqual(before);
});

test("tokens created at the same time are all kept, and a leftover lock is named", async () => {
  const { credentials } = await staticSetup();
  const create = (name) =>
    quorate(["token", "create", name, "--scope", "ownership:read", "--credentials", credentials]);
  await Promise.all(["a", "b", "c", "d"].map(create));
  expect(JSON.parse(readFileSync(join(credentials, "principals.json"), "utf8")).principals).toHaveLength(6);
  mkdirSync(join(credentials, "principals.json.lock"));
  expect((await create("e")).stderr).toMatch(/remove .*principals\.json\.lock\n$/);
});

test("a broken edit of the principals file keeps the last good set, and one saved on Windows is read", async () => {
  const { credentials, start, token } = await staticSetup();
  const { url, service } = await start();
  const path = join(credentials, "principals.json");
  const good = readFileSync(path, "utf8");
  const status = async () => (await post(url, "MembershipService/GetStatus", token)).json;
  const { principalsDigest } = (await status()).authority;

  for (const broken of ["", good.slice(0, 200), good.replace('"scopes"', '"scope"'), token]) {
    writeFileSync(path, broken);
    expect((await status()).authority).toMatchObject({ principalsDigest });
  }
  await expect.poll(() => service.logs.filter((line) => line.includes("keeping the last good"))).not.toHaveLength(0);
  expect(service.logs.join()).not.toContain(token.slice(0, 9));

  writeFileSync(path, `\uFEFF${good.replace('"admin"', '"root"').replaceAll("\n", "\r\n")}`, "utf16le");
  expect((await post(url, "MembershipService/GetCaller", token)).json.name).toBe("root");
  expect((await status()).authority.principalsDigest).not.toBe(principalsDigest);
});
