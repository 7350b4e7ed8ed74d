import { Code, ConnectError } from "@connectrpc/connect";
import { expect, test, vi } from "vitest";
import { Authorities } from "./authorities.ts";
import { createClient } from "./index.ts";
import { clientOf, deadUrl, frozenAuthority, refusal, scriptedAuthority } from "./testing/scripted-authority.ts";
import { Tokens } from "./tokens.ts";

const promoting = (promoteMember) => scriptedAuthority({ membership: { promoteMember } });

test("a change that never found a connection is a plain failure", async () => {
  const call = clientOf(await deadUrl(), await deadUrl()).membership.promoteMember({ name: "a" });
  await expect(call).rejects.toMatchObject({ reason: "AUTHORITY_UNREACHABLE", code: Code.Unavailable });
});

test("a change passes a dead and a frozen authority", async () => {
  const live = await promoting(() => ({ receipt: { index: 7n } }));
  const client = clientOf(await deadUrl(), await frozenAuthority(), live);
  expect((await client.membership.promoteMember({ name: "a" })).receipt.index).toBe(7n);
});

test("a retry carries the first attempt's key, and leaves the caller's request alone", async () => {
  const keys = [];
  const authority = await promoting(({ idempotencyKey }) => {
    if (keys.push(idempotencyKey) < 3) throw refusal(keys.length === 1 ? "NO_LEADER" : "OUTCOME_UNKNOWN");
    return {};
  });
  const request = { name: "a" };
  await clientOf(authority).membership.promoteMember(request);
  expect(keys).toEqual(Array(3).fill(keys[0]));
  expect(keys[0]).not.toBe("");
  expect(request).toEqual({ name: "a" });
});

test("after a lost answer, a refusal is reported as an unknown outcome with the key", async () => {
  let attempts = 0;
  const authority = await promoting(() => {
    if (++attempts === 1) authority.cut();
    throw refusal("QUORUM_AT_RISK");
  });
  const client = clientOf(authority, authority.url.replace("127.0.0.1", "localhost"));
  await expect(client.membership.promoteMember({ name: "a", idempotencyKey: "k1" })).rejects.toMatchObject({
    reason: "OUTCOME_UNKNOWN",
    idempotencyKey: "k1",
    message: expect.stringContaining("k1"),
  });
  expect(attempts).toBe(2);
  await expect(client.membership.promoteMember({ name: "a" })).rejects.toMatchObject({ reason: "QUORUM_AT_RISK" });
});

test("a denial is not retried", async () => {
  const deny = vi.fn(() => {
    throw new ConnectError("no", Code.PermissionDenied);
  });
  const call = clientOf(await promoting(deny)).membership.promoteMember({ name: "a" });
  await expect(call).rejects.toMatchObject({ reason: "PERMISSION_DENIED" });
  expect(deny).toHaveBeenCalledTimes(1);
});

test("an answer from an older generation is discarded", async () => {
  const serving = (generation) =>
    scriptedAuthority({
      membership: {
        getStatus(_, { responseHeader }) {
          responseHeader.set("quorate-generation", String(generation));
          return { generation };
        },
      },
    });
  const recovered = await serving(9n);
  const client = clientOf(recovered, await serving(1n));
  expect((await client.membership.getStatus({})).generation).toBe(9n);
  recovered.stop();
  await expect(client.membership.getStatus({}, { timeoutMs: 600 })).rejects.toMatchObject({
    reason: "CLUSTER_LOST",
  });
});

test.each([
  ["https://127.0.0.1:1", ["https://127.0.0.1:1", "https://127.0.0.1:3"]],
  ["http://127.0.0.1:1", ["http://127.0.0.1:1", "http://127.0.0.1:2", "https://127.0.0.1:3"]],
])("from %s it learns only endpoints that protect the token as well", async (source, expected) => {
  const endpoints = ["http://127.0.0.1:2", "https://127.0.0.1:3", "not a URL"];
  const authorities = new Authorities([source], {
    tokens: new Tokens("secret"),
    askForEndpoints: async () => endpoints,
  });
  authorities.admit(authorities.current, { clusterId: "a", generation: 1n }, authorities.history.newest);
  await vi.waitFor(() => expect(authorities.count).toBeGreaterThan(1));
  const urls = Array.from({ length: authorities.count }, () => {
    const { current } = authorities;
    authorities.avoid(current);
    return current.url;
  });
  expect(urls).toEqual(expected);
});

test("a watch resumes after the last revision that it delivered", async () => {
  const authority = await scriptedAuthority({
    ownership: {
      async *watch({ afterRevision = 0n }) {
        if (afterRevision === 3n) throw refusal("REVISION_COMPACTED");
        yield { revision: afterRevision + 1n };
        if (afterRevision === 0n) throw new ConnectError("stopping", Code.Unavailable);
      },
    },
  });
  const seen = [];
  const watching = (async () => {
    for await (const { revision } of clientOf(authority).ownership.watch({})) seen.push(revision);
  })();
  await expect(watching).rejects.toMatchObject({ reason: "REVISION_COMPACTED" });
  expect(seen).toEqual([1n, 2n, 3n]);
});

test.each([
  [{ urls: [], token: "t" }, /no authority URL/],
  [{ urls: ["localhost:7400"], token: "t" }, /not an http/],
  [{ urls: ["http://127.0.0.1:1"], token: undefined }, /token is empty/],
])("bad options are refused at once: %j", (options, message) => {
  expect(() => createClient(options)).toThrow(message);
});

test("after a lost answer, a checkpoint that is refused may have been stored", async () => {
  const reasons = ["OUTCOME_UNKNOWN"];
  const saveCheckpoint = () => Promise.reject(refusal(reasons.shift() ?? "STALE_EPOCH"));
  const { ownership } = clientOf(await scriptedAuthority({ ownership: { saveCheckpoint } }));
  // Headers give it a call of its own.
  const save = () => ownership.saveCheckpoint({ group: "g", epoch: 1n }, { headers: {} });
  await expect(save()).rejects.toMatchObject({ reason: "OUTCOME_UNKNOWN" });
  await expect(save()).rejects.toMatchObject({ reason: "STALE_EPOCH" });
});
