import { timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import fc from "fast-check";
import { expect, test } from "vitest";
import { epoch, grow } from "./testing/index.ts";
import { createRig } from "./testing/rig.ts";

const at = (seconds) => timestampFromMs(epoch + seconds * 1000);
const denial = (second, fields) => ({ time: at(second), actor: "reader", command: "add", result: "denied", ...fields });

async function listAll(rig, request) {
  const found = [];
  let pageToken = "";
  do {
    const { response } = await rig.sink.list({ request: { ...request, pageToken } });
    expect(response.records.length).toBeLessThanOrEqual(request.pageSize);
    found.push(...response.records);
    pageToken = response.nextPageToken;
  } while (pageToken);
  return found;
}

test("paging through any search gives what a plain filter gives, in either order", async () => {
  const rig = createRig();
  const chain = grow([], 60, (n) => ({
    time: at(Math.floor(n / 5)),
    actor: `a${n % 2}`,
    target: `t${n % 3}`,
    command: `c${n % 5}`,
    result: n % 7 ? "committed" : "no_change",
  }));
  await rig.sync(chain);
  const some = (field) => fc.constantFrom(...chain.map((record) => record[field]));
  const fields = ["actor", "target", "command", "result", "index", "traceId"];
  const filters = fc.subarray([...fields, "since", "until"], { maxLength: 4 }).chain((names) => {
    return fc.record(Object.fromEntries(names.map((name) => [name, some(fields.includes(name) ? name : "time")])));
  });
  const property = fc.asyncProperty(
    filters,
    fc.integer({ min: 1, max: 12 }),
    fc.boolean(),
    async (filter, pageSize, newestFirst) => {
      const found = await listAll(rig, { filter, pageSize, newestFirst });
      const expected = chain
        .filter((record) => fields.every((name) => !(name in filter) || filter[name] === record[name]))
        .filter(({ time }) => !filter.since || timestampMs(time) >= timestampMs(filter.since))
        .filter(({ time }) => !filter.until || timestampMs(time) < timestampMs(filter.until));
      expect(found).toEqual(newestFirst ? expected.toReversed() : expected);
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 200 });
});

/** Each of the first twelve is about d, and none of the others is. */
const aboutD = [
  { command: "add", target: "d" },
  { command: "revoke-lease", target: "D" },
  { command: "replace", target: "c", detail: "admitted d as a held learner" },
  { command: "replace", target: "c", detail: "swapped for d", oldVoters: ["c", "d"], newVoters: ["d"] },
  { command: "replace", target: "d", detail: "swapped for e", oldVoters: ["d"], newVoters: ["e"] },
  { command: "replace", target: "e", detail: "silent for 10 s; swapped for d and held", newVoters: ["a", "d"] },
  { command: "rebalance", target: "a", newVoters: ["d"] },
  { command: "apply", target: "", newVoters: ["d", "e"] },
  { command: "apply", target: "", detail: "add d as a held learner" },
  { command: "apply", target: "", detail: "add e as a learner; update d: zone changed, held" },
  { command: "apply", target: "", detail: "demote d; remove e", oldVoters: ["a", "d"], newVoters: ["a"] },
  { command: "apply", target: "", detail: "update e: held; remove d" },
  { command: "apply", target: "", detail: "add dd as a learner; remove d.2; remove ad; update d-1: held" },
  { command: "replace", target: "c", detail: "swapped for dd", newVoters: ["dd"] },
  { command: "replace", target: "c", detail: "swapped for e", oldVoters: ["c", "d"], newVoters: ["d", "e"] },
  { command: "add", target: "e" },
];
const threeRounds = () =>
  grow([], 3 * aboutD.length, (n) => ({ time: at(Math.floor(n / 4)), ...aboutD[(n - 1) % aboutD.length] }));
const isAboutD = (_, position) => position % aboutD.length < 12;

test.each([
  [{}, () => true],
  [{ command: "replace" }, ({ command }) => command === "replace"],
  [{ command: "add", actor: "admin" }, ({ command }) => command === "add"],
  [{ target: "c" }, ({ target }) => target === "c"],
  [{ votersChanged: true }, ({ oldVoters, newVoters }) => oldVoters.join() !== newVoters.join()],
])("a subject with %j finds a member and what brought it in, once each, on every page", async (more, matches) => {
  const rig = createRig();
  const chain = threeRounds();
  await rig.sync(chain);
  const expected = chain.filter(isAboutD).filter(matches);
  for (const pageSize of [1, 3, 100]) {
    for (const newestFirst of [false, true]) {
      const found = await listAll(rig, { filter: { subject: "D", ...more }, pageSize, newestFirst });
      expect(found).toEqual(newestFirst ? expected.toReversed() : expected);
    }
  }
});

test("a stream by subject gives its matches in order of arrival", async () => {
  const rig = createRig();
  const chain = threeRounds();
  await rig.sync(chain.slice(0, 1));
  const expected = chain.filter(isAboutD).slice(1);
  const stop = new AbortController();
  const found = [];
  for await (const { response } of rig.sink.follow({ request: { filter: { subject: "D" } } }, stop)) {
    await rig.sync(chain);
    found.push(...response.records);
    if (found.at(-1)?.sequence === expected.at(-1).sequence) break;
  }
  stop.abort();
  expect(found).toEqual(expected);
});

test("a search for changes of voters leaves out other commits and denials", async () => {
  const rig = createRig();
  const chain = grow([], 5, (n) => (n === 2 ? { newVoters: ["a", "b"] } : {}));
  await rig.sync(chain);
  await rig.sink.report({ id: "1", records: [denial(3)] });
  expect(await rig.list({ filter: { votersChanged: true } })).toEqual([chain[1]]);
});

test("a search takes extreme values and SQL as plain values, and refuses a bad token or page size", async () => {
  const rig = createRig();
  await rig.sync(grow([], 3));
  expect(await rig.list({ filter: { index: 2n ** 64n - 1n } })).toEqual([]);
  expect(await rig.list({ filter: { actor: "' OR 1=1 --" } })).toEqual([]);
  const always = { since: { seconds: -(2n ** 62n) }, until: { seconds: 2n ** 62n } };
  expect(await rig.list({ filter: always })).toHaveLength(3);
  for (const request of [{ pageToken: "x" }, { pageSize: 1001 }]) {
    await expect(rig.list(request)).rejects.toMatchObject({ code: Code.InvalidArgument });
  }
});

test("the voters at a time are those of the last record by then", async () => {
  const rig = createRig();
  await rig.sync(grow([], 3, (n) => ({ newVoters: ["a", "b", "c"].slice(0, n) })));
  await rig.sink.report({ id: "1", records: [denial(2.2)] });
  const voters = async (time) => (await rig.sink.voters({ request: { time } })).response.voters;
  expect(await voters(at(0.9))).toEqual([]);
  expect(await voters(at(2))).toEqual(["a", "b"]);
  expect(await voters(at(2.9))).toEqual(["a", "b"]);
  expect(await voters(undefined)).toEqual(["a", "b", "c"]);
});

test("a flood of denials pushes out only older denials", async () => {
  const rig = createRig({ keptReports: 20 });
  const chain = grow([], 5);
  await rig.sync(chain);
  await rig.sink.report({ id: "refusal", records: [denial(6, { result: "refused" })] });
  for (let batch = 0; batch < 10; batch++) {
    const records = Array.from({ length: 30 }, (_, n) => denial(10 + batch * 30 + n));
    await rig.sink.report({ id: `flood-${batch}`, records });
    if (batch === 5) await rig.stop().then(rig.start);
  }
  const records = await rig.list();
  expect(records.slice(0, 6)).toMatchObject([...chain, { result: "refused" }]);
  expect(records.slice(6).map(({ time }) => time)).toEqual(Array.from({ length: 20 }, (_, n) => at(290 + n)));
  expect((await rig.verify(chain)).intact).toBe(true);
});

test("a report is stored once, and cannot write into the chain", async () => {
  const rig = createRig();
  const report = { id: "1", records: [denial(1, { sequence: 1n, newVoters: ["x"], actor: "x".repeat(9999) })] };
  await rig.sink.report(report);
  await rig.sink.report(report);
  expect(await rig.list()).toMatchObject([{ sequence: 0n, newVoters: [], actor: "x".repeat(256) }]);
  const committed = { id: "2", records: [denial(1, { result: "committed" })] };
  await expect(rig.sink.report(committed)).rejects.toMatchObject({ code: Code.InvalidArgument });
});

test("a stream gives new matches, and resumes from its cursor after a restart", async () => {
  const rig = createRig();
  const chain = grow([], 8, (n) => ({ actor: n % 2 ? "odd" : "even" }));
  await rig.sync(chain.slice(0, 2));
  async function read(sink, cursor, count, onStart) {
    const stop = new AbortController();
    const records = [];
    for await (const { response } of sink.follow({ request: { filter: { actor: "odd" }, cursor } }, stop)) {
      if (response.records.length === 0) await onStart?.();
      records.push(...response.records);
      if (records.length < count) continue;
      stop.abort();
      return { records, cursor: response.cursor };
    }
  }
  const first = await read(rig.sink, "", 1, () => rig.sync(chain.slice(0, 4)));
  expect(first.records).toEqual([chain[2]]);
  await rig.stop();
  await rig.start().sync(chain);
  expect((await read(rig.sink, first.cursor, 2)).records).toEqual([chain[4], chain[6]]);
  await expect(read(createRig().sink, first.cursor, 1)).rejects.toMatchObject({ code: Code.OutOfRange });
});
