import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { expect, test } from "vitest";
import { sealOf } from "./row.ts";
import { epoch, grow } from "./testing/index.ts";
import { createRig } from "./testing/rig.ts";

const chain = grow([], 3);
let reports = 0;

function report(rig, count, fields = {}) {
  const record = (_, n) => ({
    time: timestampFromMs(epoch),
    actor: "reader",
    result: "denied",
    target: `t${n}`,
    ...fields,
  });
  return rig.sink.report({ id: String(reports++), records: Array.from({ length: count }, record) });
}

async function rigWith(keptReports, clusterVersion = 2) {
  const rig = createRig({ keptReports });
  await rig.sync(chain, { clusterVersion });
  return rig;
}

const denials = (rig, actor) => rig.list({ filter: { result: "denied", actor } });

test("denials are pruned in order of arrival, whatever their dates", async () => {
  const rig = await rigWith(10);
  await report(rig, 10, { time: timestampFromMs(epoch + 200 * 864e5), command: "future" });
  await report(rig, 10, { command: "real" });
  expect((await denials(rig)).map(({ command }) => command)).toEqual(Array(10).fill("real"));
});

test("a flood pushes out only its own source's denials", async () => {
  const rig = await rigWith(20);
  await report(rig, 3);
  await report(rig, 2, { result: "refused", actor: "anonymous" });
  for (let batch = 0; batch < 5; batch++) await report(rig, 50, { actor: "anonymous" });
  expect(await denials(rig, "reader")).toHaveLength(3);
  expect(await denials(rig, "anonymous")).toHaveLength(17);
  expect(await rig.list({ filter: { result: "refused" } })).toHaveLength(2);
  expect((await rig.verify(chain)).problem).toBe("");
});

test("among more sources than there is room for, the earliest give way", async () => {
  const rig = await rigWith(2);
  for (const actor of ["b", "c", "a", "d"]) await report(rig, 1, { actor });
  expect((await denials(rig)).map(({ actor }) => actor)).toEqual(["a", "d"]);
});

function reseal(database) {
  const row = { ...database.prepare("SELECT * FROM records WHERE target = 't7'").get(), detail: "other" };
  database.prepare("UPDATE records SET detail = ?, seal = ? WHERE id = ?").run(row.detail, sealOf(row), row.id);
}

const denied = "FROM records WHERE result = 'denied'";
const harms = [
  ["deleting one", `DELETE ${denied} AND target = 't7'`],
  ["deleting the oldest", `DELETE ${denied} AND id = (SELECT min(id) ${denied})`],
  ["deleting the newest", `DELETE ${denied} AND id = (SELECT max(id) ${denied})`],
  ["deleting all", `DELETE ${denied}`],
  ["altering one", "UPDATE records SET detail = 'other' WHERE target = 't7'"],
  ["altering one and its seal", reseal],
];

test.each([1, 2].flatMap((version) => harms.map(([name, harm]) => [name, version, harm])))(
  "%s of the denials is found at cluster version %i, and stays found once the rest are pruned",
  async (_, version, harm) => {
    const rig = await rigWith(5, version);
    await report(rig, 10);
    expect((await rig.verify(chain)).problem).toBe("");
    await rig.tamper(harm);
    expect((await rig.verify(chain)).intact).toBe(false);
    await report(rig, 30);
    await rig.stop().then(rig.start);
    expect((await rig.verify(chain)).intact).toBe(false);
  },
);

test("deleting the tally along with the denials is found at cluster version 2", async () => {
  const rig = await rigWith(5);
  await report(rig, 3);
  await rig.tamper(`DELETE ${denied}; DROP TABLE IF EXISTS tally; DROP TABLE IF EXISTS sources`);
  expect((await rig.verify(chain)).intact).toBe(false);
});

test("pruning during a check is not taken for a deletion", async () => {
  const rig = await rigWith(3000);
  for (const actor of ["early", "late"]) await report(rig, actor === "early" ? 1200 : 1800, { actor });
  let verdict: { problem: string } | undefined;
  const checked = rig.verify(chain).then((answer) => {
    verdict = answer;
  });
  let during = 0;
  for (; !verdict; during++) {
    await report(rig, 100, { actor: "new" });
    await new Promise((resolve) => setImmediate(resolve));
  }
  await checked;
  expect([verdict.problem, during > 2]).toEqual(["", true]);
});
