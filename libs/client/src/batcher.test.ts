import { toBinary } from "@bufbuild/protobuf";
import { Reason } from "@quorate/api/v1/errors";
import { ExecuteRequestSchema } from "@quorate/api/v1/ownership";
import { expect, test } from "vitest";
import {
  clientOf,
  deadUrl,
  executing,
  frozenAuthority,
  scriptedAuthority,
  succeed,
} from "./testing/scripted-authority.ts";

async function setUp(answer) {
  const seen = [];
  const authority = await scriptedAuthority({ ownership: { execute: executing(seen, answer) } });
  const client = clientOf(authority);
  return { seen, authority, client, ownership: client.ownership };
}

const keysOf = ({ commands }) => commands.map(({ kind }) => kind.value.key);
const reasonsOf = async (calls) => (await Promise.allSettled(calls)).map((each) => each.reason?.reason ?? "ok");

test("concurrent calls share a batch, with commands and queries apart", async () => {
  const { seen, ownership } = await setUp();
  const answers = await Promise.all([
    ownership.advanceKey({ key: "a" }),
    ownership.getKey({ key: "b" }),
    ownership.advanceKey({ key: "c" }),
  ]);
  expect(answers.map((answer) => answer.ownership.key)).toEqual(["a", "b", "c"]);
  expect(seen.map(({ commands, queries }) => [commands.length, queries.length]).sort()).toEqual([
    [0, 1],
    [2, 0],
  ]);
});

test.each([
  ["short", "k"],
  ["long", "€".repeat(512)],
])("no batch of %s keys passes the limits", async (_, key) => {
  const { seen, ownership } = await setUp();
  await Promise.all(Array.from({ length: 6000 }, () => ownership.advanceKey({ key })));
  expect(seen.flatMap(keysOf)).toHaveLength(6000);
  for (const request of seen) {
    expect(request.commands.length).toBeLessThanOrEqual(1024);
    expect(toBinary(ExecuteRequestSchema, request).length).toBeLessThanOrEqual(1024 * 1024);
  }
});

test("a batch whose answer was lost is sent again unchanged", async () => {
  const { seen, authority, ownership } = await setUp((request) => {
    if (seen.length === 2) authority.cut();
    return succeed(request);
  });
  await ownership.advanceKey({ key: "first" });
  await Promise.all([ownership.advanceKey({ key: "a" }), ownership.advanceKey({ key: "b" })]);
  expect(seen.slice(1).map(keysOf)).toEqual([
    ["a", "b"],
    ["a", "b"],
  ]);
  expect(seen[2].session).toEqual(seen[1].session);
  expect(seen[2].session).toMatchObject({ sequence: 2n, floor: 2n });
});

test("a batch in doubt stays unknown when its retry is refused", async () => {
  const { seen, ownership } = await setUp(() => ({
    refusal: { reason: seen.length === 1 ? Reason.OUTCOME_UNKNOWN : Reason.NOT_BOOTSTRAPPED },
  }));
  expect(await reasonsOf([ownership.advanceKey({ key: "a" })])).toEqual(["OUTCOME_UNKNOWN"]);
  expect(await reasonsOf([ownership.advanceKey({ key: "a" })])).toEqual(["NOT_BOOTSTRAPPED"]);
});

test("a call reported as not committed is left out of later attempts", async () => {
  let leader = false;
  const { seen, ownership } = await setUp((request) =>
    leader ? succeed(request) : { refusal: { reason: Reason.NO_LEADER } },
  );
  const hasty = ownership.advanceKey({ key: "hasty" }, { timeoutMs: 1500 });
  const patient = ownership.advanceKey({ key: "patient" });
  expect(await reasonsOf([hasty])).toEqual(["NO_LEADER"]);
  leader = true;
  await patient;
  expect(keysOf(seen.at(-1))).toEqual(["patient"]);
});

test("a denied or malformed call fails alone", async () => {
  const { ownership } = await setUp((request) =>
    keysOf(request).includes("secret") ? { missingScope: "ownership:write" } : succeed(request),
  );
  const requests = [{ key: "a" }, { key: "secret" }, { key: "b", expectedEpoch: -1n }, { key: "c" }, { key: "d" }];
  expect(await reasonsOf(requests.map((request) => ownership.advanceKey(request)))).toEqual([
    "ok",
    "PERMISSION_DENIED",
    "INVALID_REQUEST",
    "ok",
    "ok",
  ]);
});

test("batches fail over from a dead and from a frozen authority", async () => {
  const { authority } = await setUp();
  const { ownership } = clientOf(await deadUrl(), await frozenAuthority(), authority);
  expect((await ownership.advanceKey({ key: "a" })).ownership.key).toBe("a");
});

test("a batch that never found a connection is a plain failure", async () => {
  expect(await reasonsOf([clientOf(await deadUrl()).ownership.advanceKey({ key: "a" })])).toEqual([
    "AUTHORITY_UNREACHABLE",
  ]);
});

test("an unanswered write times out as unknown, and an unanswered read does not", async () => {
  const { ownership } = await setUp(() => new Promise(() => {}));
  const options = { timeoutMs: 500 };
  const calls = [ownership.advanceKey({ key: "a" }, options), ownership.getKey({ key: "a" }, options)];
  expect(await reasonsOf(calls)).toEqual(["OUTCOME_UNKNOWN", "AUTHORITY_UNREACHABLE"]);
});

test("past the bound on pending calls, a call is refused as overloaded", async () => {
  const { client, ownership } = await setUp();
  const calls = Array.from({ length: 100_000 }, () => ownership.getKey({ key: "a" }).catch(() => {}));
  const excess = ownership.getKey({ key: "a" }).catch((error) => error);
  await client.close();
  expect(await excess).toMatchObject({ reason: "OVERLOADED", retryable: true });
  await Promise.all(calls);
});

test("a checkpoint is saved in a session, so that a retry gets the first answer", async () => {
  const { seen, ownership } = await setUp();
  await ownership.saveCheckpoint({ group: "g", epoch: 1n });
  expect(seen[0].session).toMatchObject({ sequence: 1n });
});

test("closing frees the session's stored results", async () => {
  const { seen, client, ownership } = await setUp();
  await ownership.advanceKey({ key: "a" });
  await client.close();
  expect(seen.at(-1)).toMatchObject({ commands: [], session: { id: seen[0].session.id, floor: 2n } });
  expect(await reasonsOf([ownership.advanceKey({ key: "a" })])).toEqual(["CANCELED"]);
});

test("a lease is taken at the next authority when one is too old for commands with no session", async () => {
  const refusal = { reason: Reason.INVALID_REQUEST, message: "commands need a session" };
  const grant = { lease: { name: "job", epoch: 7n } };
  const ownershipOf = (answer) => ({ openPresence: () => ({ presence: 1n }), execute: executing([], answer) });
  const old = await scriptedAuthority({ ownership: ownershipOf(() => ({ refusal })) });
  const current = await scriptedAuthority({
    ownership: ownershipOf(({ commands }) => ({ results: commands.map(() => grant) })),
  });
  expect((await clientOf(old, current).acquire("job", { ttl: 60_000 })).epoch).toBe(7n);
});
