import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Code, ConnectError } from "@connectrpc/connect";
import { createFirstTokens, createToken } from "@quorate/authority/tokens";
import { createCredentials } from "@quorate/runtime";
import { onTestFinished } from "vitest";
import { bundlePath, ServiceProcess } from "../harness/index.ts";

export function scratchDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "quorate-access-"));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** Credentials and a roster file, for an authority that needs no nodes. */
export async function staticSetup() {
  const dir = scratchDirectory();
  await createCredentials(dir);
  createFirstTokens(dir);
  const roster = join(dir, "roster.json");
  const peers = [
    { id: "a", address: "127.0.0.1:1" },
    { id: "b", address: "127.0.0.1:2", non_voter: true },
  ];
  writeFileSync(roster, JSON.stringify(peers));
  const credentials = join(dir, "authority");
  const token = readFileSync(join(dir, "admin.token"), "utf8").trim();
  const args = ["serve", "authority", "--credentials", credentials, "--static-roster", roster];

  async function start(extra = [], env = {}) {
    const spec = { program: bundlePath(), name: "authority", address: "", dataDir: "", args, env };
    const service = new ServiceProcess(spec);
    onTestFinished(async () => void (await service.kill()));
    await service.start(["--listen", "127.0.0.1:0", ...extra]);
    const address = loggedAddress(service, "listening");
    return { service, address, url: `http://${address}` };
  }
  return { dir, credentials, roster, token, args, start };
}

export function loggedAddress(service, message) {
  return JSON.parse(service.logs.findLast((line) => line.includes(`"msg":"${message}"`))).address;
}

/** Makes a token without starting a process. */
export function mint(cluster, name, scopes, limits = {}) {
  return createToken(join(cluster.local.credentials, "authority"), { name, scopes, ...limits });
}

/** A JSON call over HTTP/1.1, as curl makes it. */
export async function post(url, rpc, token, body = {}, headers = {}) {
  const response = await fetch(`${url}/quorate.v1.${rpc}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }), ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  return { status: response.status, headers: response.headers, json: await response.json() };
}

/** Sends one request to an RPC of any kind. Resolves to "OK" at its first answer, or to the name of its code. */
export async function attempt(client, method, request = {}, headers = {}) {
  const done = new AbortController();
  const options = { headers, signal: done.signal, timeoutMs: 10_000 };
  async function* requests() {
    yield request;
    await sleep(10_000, undefined, { signal: done.signal }).catch(() => {});
  }
  try {
    const answer = client[method.localName](method.methodKind === "bidi_streaming" ? requests() : request, options);
    await (method.methodKind === "unary" ? answer : answer[Symbol.asyncIterator]().next());
    return "OK";
  } catch (error) {
    return Code[ConnectError.from(error).code];
  } finally {
    done.abort();
  }
}

/** Reads a stream's first message. `ended` then resolves to the name of the code with which it ends. */
export async function opened(stream) {
  const iterator = stream[Symbol.asyncIterator]();
  const messages = [(await iterator.next()).value];
  const ended = (async () => {
    for (let next = await iterator.next(); !next.done; next = await iterator.next()) messages.push(next.value);
    return "OK";
  })().catch((error) => Code[ConnectError.from(error).code]);
  return { messages, ended };
}
