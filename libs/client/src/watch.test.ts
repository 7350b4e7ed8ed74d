import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { clientOf, scriptedAuthority } from "./testing/scripted-authority.ts";

/** Longer than any silence that the SDK allows a stream that has just begun. */
const longMs = 4000;

async function take(stream, count, each = async () => {}) {
  const taken = [];
  for await (const response of stream) {
    if (taken.push(response) === count) break;
    await each();
  }
  return taken;
}

const revisionsOf = (responses) => responses.map(({ revision }) => revision);

test("a watch hides heartbeats, and resumes elsewhere when they stop", async () => {
  const frozen = await scriptedAuthority({
    ownership: {
      async *watch({ heartbeats }, { signal }) {
        if (heartbeats) yield { heartbeatMs: 10 };
        yield* [{ revision: 7n }, { heartbeatMs: 10 }];
        await once(signal, "abort");
      },
    },
  });
  const fine = await scriptedAuthority({
    ownership: {
      async *watch({ afterRevision }) {
        yield { revision: afterRevision + 1n };
      },
    },
  });
  expect(revisionsOf(await take(clientOf(frozen, fine).ownership.watch({}), 2))).toEqual([7n, 8n]);
});

test.each([
  ["an authority that sends no heartbeats", [], longMs, 0],
  ["a consumer that is slow", [{ heartbeatMs: 10 }], longMs, longMs],
])("%s is not taken for silence", async (_, opening, quietMs, consumerMs) => {
  let streams = 0;
  const authority = await scriptedAuthority({
    ownership: {
      async *watch() {
        streams++;
        yield* [...opening, { revision: 1n }];
        await sleep(quietMs);
        yield { revision: 2n };
      },
    },
  });
  const taken = await take(clientOf(authority).ownership.watch({}), 2, () => sleep(consumerMs));
  expect([revisionsOf(taken), streams]).toEqual([[1n, 2n], 1]);
});

test("a watch waits its turn while the others show that the authority is only late", async () => {
  let streams = 0;
  const authority = await scriptedAuthority({
    ownership: {
      async *watch({ prefix }) {
        streams++;
        yield* [{ heartbeatMs: 10 }, { revision: 1n }];
        await sleep(1000 * Number(prefix));
        yield { revision: 2n };
      },
    },
  });
  const { ownership } = clientOf(authority);
  await Promise.all(["1", "2", "3", "4"].map((prefix) => take(ownership.watch({ prefix }), 2)));
  expect(streams).toBe(4);
});

test("watches open a few at a time, and one that is still waiting can be aborted", async () => {
  let streams = 0;
  const authority = await scriptedAuthority({
    ownership: {
      async *watch(_, { signal }) {
        streams++;
        await once(signal, "abort");
        yield {};
      },
    },
  });
  const { ownership } = clientOf(authority);
  const last = new AbortController();
  for (let count = 0; count < 100; count++) void take(ownership.watch({}), 1);
  const waiting = take(ownership.watch({}, { signal: last.signal }), 1);
  await expect.poll(() => streams, { timeout: 10_000 }).toBe(64);
  last.abort();
  expect([await waiting, streams]).toEqual([[], 64]);
});

test("a stale status is shown while no authority has a leader, and the watch moves once one has", async () => {
  const reporting = (status) =>
    scriptedAuthority({
      membership: {
        getStatus: () => status,
        async *watchStatus(_, { signal }) {
          yield { status };
          await once(signal, "abort");
        },
      },
    });
  const other = { clusterId: "other", stale: true };
  const client = clientOf(await reporting({ clusterId: "cut off", stale: true }), await reporting(other));
  const taken = await take(client.membership.watchStatus({}), 2, async () => {
    other.stale = false;
  });
  expect(taken.map(({ status }) => [status.clusterId, status.stale])).toEqual([
    ["cut off", true],
    ["other", false],
  ]);
});
