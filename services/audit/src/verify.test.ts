import { expect, test } from "vitest";
import { sealedColumns, toRow } from "./row.ts";
import { grow, recover, sealOf } from "./testing/index.ts";
import { createRig } from "./testing/rig.ts";

const chain = grow([], 10);

async function filled(records = chain) {
  const rig = createRig();
  await rig.sync(records);
  return rig;
}

/** Writes rows as somebody would who knows how they are hashed and sealed. */
function forge(rows) {
  return (database) => {
    for (const row of rows) {
      const columns = Object.keys(row);
      database.prepare(`REPLACE INTO records (${columns}) VALUES (${columns.map((name) => `@${name}`)})`).run(row);
    }
  };
}

const rowsOf = (records) => records.map((record) => toRow(record, record.sequence));

test("an untouched chain is intact, and says whether it was compared", async () => {
  const rig = await filled();
  expect(await rig.verify(chain)).toMatchObject({ intact: true, compared: true, records: 10n, headSequence: 10n });
  expect(await rig.verify(chain.slice(0, 8))).toMatchObject({ intact: true, compared: true, records: 10n });
  expect(await rig.verify()).toMatchObject({ intact: true, compared: false, records: 10n });
});

test.each([...sealedColumns, "seal"])("an edit of the column %s is found", async (column) => {
  const rig = await filled();
  await rig.tamper(`UPDATE records SET ${column} = ${column} + 100 WHERE sequence = 4`);
  expect(await rig.verify(chain)).toMatchObject({ intact: false, firstBadSequence: 4n });
});

test.each([
  ["a deleted row", "DELETE FROM records WHERE sequence = 6", 6n],
  ["a deleted first row", "DELETE FROM records WHERE sequence = 1", 1n],
  ["a truncated tail", "DELETE FROM records WHERE sequence > 7", 8n],
  ["an emptied table", "DELETE FROM records", 1n],
  ["swapped sequence numbers", "UPDATE records SET sequence = 9 - sequence WHERE sequence IN (4, 5)", 4n],
  ["swapped places", "UPDATE records SET id = -id WHERE id IN (4, 5); UPDATE records SET id = 9 + id WHERE id < 0", 4n],
])("%s is found, with or without a quorum, and stays found as records arrive", async (_, sql, firstBadSequence) => {
  const rig = await filled();
  await rig.tamper(sql);
  expect(await rig.verify()).toMatchObject({ intact: false, firstBadSequence });
  const longer = grow(chain, 2);
  await rig.sync(longer);
  expect(await rig.verify(longer)).toMatchObject({ intact: false, firstBadSequence });
  const recovered = recover(longer, 12, 50n);
  await rig.sync(recovered);
  expect(await rig.verify(recovered)).toMatchObject({ intact: false, firstBadSequence });
});

test("a chain that was rewritten with valid hashes is found at the first record that differs", async () => {
  const rig = await filled();
  await rig.tamper(forge(rowsOf(grow(grow(chain.slice(0, 2), 1, { actor: "other" }), 7))));
  await expect.poll(() => rig.follower.followed, { timeout: 10_000 }).toHaveLength(1);
  expect(await rig.verify(chain)).toMatchObject({ intact: false, firstBadSequence: 3n });
});

test("records made up beyond the cluster's head are found", async () => {
  const rig = await filled();
  await rig.tamper(forge(rowsOf(grow(chain, 1))));
  expect(await rig.verify(chain)).toMatchObject({ intact: false, firstBadSequence: 11n });
  await rig.tamper("UPDATE state SET cursor = 11");
  await expect.poll(() => rig.follower.followed, { timeout: 10_000 }).toHaveLength(1);
  expect(await rig.verify(chain)).toMatchObject({ intact: false, problem: "the cluster has no record 11" });
});

test("a made-up gap or lost flag does not hide a record", async () => {
  const rig = await filled();
  const lost = { ...toRow(chain[4], 5n), lost: 1n };
  await rig.tamper(forge([{ ...lost, seal: sealOf(lost) }]));
  expect(await rig.verify(chain)).toMatchObject({ intact: false, firstBadSequence: 5n });
  await rig.tamper(forge([toRow({ ...chain[4], sequence: 0n, result: "gap" }, 5n, { first: 5n, last: 5n })]));
  expect(await rig.verify(chain)).toMatchObject({ intact: false, firstBadSequence: 5n });
});

test.each([
  ["clearing its flag", "UPDATE records SET lost = 0 WHERE sequence = 10", /record 10/],
  ["deleting it", "DELETE FROM records WHERE sequence = 10", /2 records were marked as lost, and 1/],
])("a lost record cannot be hidden by %s", async (_, sql, problem) => {
  const rig = await filled();
  const recovered = recover(chain, 8, 50n);
  await rig.sync(recovered);
  await rig.tamper(sql);
  expect(await rig.verify(recovered)).toMatchObject({ intact: false, problem: expect.stringMatching(problem) });
});

test("a record that was taken out of a search index is found", async () => {
  const rig = await filled();
  await rig.tamper((database) => {
    database.unsafeMode().exec(`
      DROP INDEX by_actor;
      CREATE INDEX by_actor ON records (actor, time) WHERE sequence != 7;
      PRAGMA writable_schema = ON;
      UPDATE sqlite_schema SET sql = 'CREATE INDEX by_actor ON records (actor, time)' WHERE name = 'by_actor';
    `);
  });
  expect(await rig.list({ filter: { actor: "admin" } })).toHaveLength(9);
  expect(await rig.verify(chain)).toMatchObject({ intact: false, firstBadSequence: 7n });
  await rig.tamper("DROP INDEX by_time");
  await expect(rig.verify(chain)).rejects.toThrow("database cannot be read: no such index");
});

test("an edited denial is found", async () => {
  const rig = await filled();
  await rig.sink.report({ id: "1", records: [{ actor: "reader", result: "denied" }] });
  expect((await rig.verify(chain)).intact).toBe(true);
  await rig.tamper("UPDATE records SET actor = 'other' WHERE result = 'denied'");
  expect(await rig.verify(chain)).toMatchObject({ intact: false, problem: expect.stringContaining("row 11") });
});

test("a sink that cannot get the cluster's newest records does not pass", async () => {
  const rig = await filled();
  rig.serve(undefined);
  expect(await rig.verify(grow(chain, 2))).toMatchObject({ intact: false, firstBadSequence: 11n });
});

test("other calls are answered while a long chain is checked", async () => {
  const long = grow([], 1500);
  const rig = createRig({ kept: 1500 });
  await rig.sync(long);
  const order = [];
  const checked = rig.verify(long).finally(() => order.push("verify"));
  await new Promise((resolve) => setImmediate(resolve));
  await rig.list({ pageSize: 1 }).then(() => order.push("list"));
  expect(await checked).toMatchObject({ intact: true, records: 1500n });
  expect(order).toEqual(["list", "verify"]);
});
