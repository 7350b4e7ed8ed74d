import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { createClient } from "./index.ts";
import { clientOf, deadUrl, executing, refusal, scriptedAuthority, succeed } from "./testing/scripted-authority.ts";

const original = { clusterId: "old", generation: 5n };
const lost = { reason: "CLUSTER_LOST", message: expect.stringContaining("docs/recovery.md") };

/** An authority that takes every request, as the release does. `serving` is the lineage that it shows. */
async function authorityOf(serving) {
  const stamped =
    (answer) =>
    async (_, { responseHeader }) => {
      const { generation, clusterId } = authority.serving;
      responseHeader.set("quorate-generation", String(generation));
      if (clusterId) responseHeader.set("quorate-cluster", clusterId);
      await authority.before?.();
      return answer();
    };
  const authority = await scriptedAuthority({
    membership: { promoteMember: stamped(() => ({})) },
    ownership: {
      listKeys: stamped(() => ({ revision: authority.serving.generation })),
      openPresence: stamped(() => Promise.reject(refusal("UPGRADE_NEEDED"))),
      acquireLease: stamped(() => ({ lease: { epoch: 1n } })),
      async *watch(request, context) {
        yield await stamped(() => ({ revision: 1n }))(request, context);
      },
      execute: executing([], (request) => ({ ...succeed(request), ...authority.serving })),
    },
  });
  return Object.assign(authority, { serving });
}

describe.each([
  ["another cluster of the same generation", { clusterId: "new", generation: 5n }],
  ["an older generation", { clusterId: "old", generation: 1n }],
  ["an older generation at a released authority", { clusterId: "", generation: 1n }],
])("when the only cluster within reach is %s", (_, replacement) => {
  test("every kind of call fails, a lease aborts, and a higher generation ends that", async () => {
    const authority = await authorityOf(original);
    const { ownership, membership, acquire } = clientOf(authority, await deadUrl());
    await ownership.getKey({ key: "k" });
    const { signal } = await acquire("job", { ttl: 600_000 });

    authority.serving = replacement;
    const calls = [
      ownership.getKey({ key: "k" }),
      ownership.advanceKey({ key: "k" }),
      ownership.listKeys({}),
      membership.promoteMember({ name: "a" }),
      ownership.watch({})[Symbol.asyncIterator]().next(),
      acquire("other", { ttl: 600_000 }),
      once(signal, "abort").then(() => Promise.reject(signal.reason)),
    ].map((call) => call.catch((error) => error));
    expect(await Promise.all(calls)).toMatchObject(calls.map(() => ({ ...lost, retryable: false })));

    authority.serving = { clusterId: "newer", generation: 9n };
    expect((await ownership.advanceKey({ key: "k" })).ownership.key).toBe("k");
    expect((await ownership.listKeys({})).revision).toBe(9n);
  });
});

test("a client moves from a stale authority to a current one, which may first be without a leader", async () => {
  const [first, stale, current] = await Promise.all(
    [original, { clusterId: "new", generation: 5n }, original].map((lineage) => authorityOf(lineage)),
  );
  const { ownership } = clientOf(first, stale, current);
  await ownership.listKeys({});
  first.stop();
  current.before = () => Promise.reject(refusal("NO_LEADER"));
  const waiting = ownership.listKeys({}, { timeoutMs: 60_000 });
  await expect(ownership.listKeys({}, { timeoutMs: 4000 })).rejects.not.toMatchObject({ reason: "CLUSTER_LOST" });
  current.before = undefined;
  expect((await waiting).revision).toBe(5n);
});

test("a released authority of the same generation is believed", async () => {
  const authority = await authorityOf(original);
  const { ownership } = clientOf(authority);
  await ownership.listKeys({});
  authority.serving = { clusterId: "", generation: 5n };
  expect((await ownership.listKeys({})).revision).toBe(5n);
});

test("an answer that a recovery overtook is asked for again, and is no sign of a loss", async () => {
  const authority = await authorityOf(original);
  const reasons = [];
  const client = createClient({
    urls: [authority.url],
    token: "t",
    onEvent: ({ error }) => reasons.push(error.reason),
  });
  await client.ownership.listKeys({});
  authority.before = async () => {
    authority.before = undefined;
    authority.serving = { clusterId: "old", generation: 9n };
    await client.ownership.getKey({ key: "k" });
  };
  expect((await client.ownership.listKeys({})).revision).toBe(9n);
  expect(reasons).toEqual(["AUTHORITY_UNREACHABLE"]);
  await client.close();
});

test("an authority's own CLUSTER_LOST sends a call to the next authority, but never a bootstrap", async () => {
  const refuse = () => Promise.reject(refusal("CLUSTER_LOST"));
  const knowing = await scriptedAuthority({ membership: { bootstrap: refuse, getStatus: refuse } });
  const other = await scriptedAuthority({ membership: { bootstrap: () => ({}), getStatus: () => ({ leader: "a" }) } });
  expect((await clientOf(knowing, other).membership.getStatus({})).leader).toBe("a");
  await expect(clientOf(knowing, other).membership.bootstrap({})).rejects.toMatchObject({ reason: "CLUSTER_LOST" });
});
