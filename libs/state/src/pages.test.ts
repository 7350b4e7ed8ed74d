import { fromBinary } from "@bufbuild/protobuf";
import { PageSchema } from "@quorate/api/storage/v1/snapshot";
import fc from "fast-check";
import { expect, test } from "vitest";
import { apply, toPages } from "./index.ts";
import { maxChunkBytes } from "./pages.ts";
import { App, op, text, ttl } from "./testing/app.ts";
import * as testing from "./testing/machine.ts";
import { field, groups, varint } from "./testing/wire.ts";

const { acquire, advance, assign, dump, forget, Machine, release, renew, restored, transfer } = testing;
const epochOf = (machine, name) => machine.state.grants.get(name)?.[0].lease.epoch ?? 0n;

const actions = {
  assign: (machine, name, number) => machine.run(assign(name, "abc"[number % 3])),
  transfer: (machine, name, number) => machine.run(transfer(name, "abc"[number % 3])),
  forget: (machine, name) => machine.run(forget(name)),
  acquire: (machine, name, number) => machine.run(acquire(name, `holder ${number}`), number * 200_000),
  renew: (machine, name) => machine.run(renew(name, epochOf(machine, name))),
  release: (machine, name) => machine.run(release(name, epochOf(machine, name))),
  expire: (machine, name) => machine.expire(name, machine.state.grants.get(name)?.[0].stamp ?? 0n),
  keyed: (machine, name, number) =>
    machine.batch({ origin: { idempotencyKey: `key ${number}`, fingerprint: name }, commands: [advance(name)] }),
  numbered: (machine, name, number) =>
    machine.batch({
      session: { id: name, sequence: BigInt(number), floor: BigInt(number >> 1) },
      commands: [assign(name), advance(name)].slice(number % 3),
    }),
  wait: (machine, _, number) => machine.wait(number * 100_000),
  change: (machine, name, number) => {
    const roster = machine.state.nextRoster ?? machine.rosterOf(number % 2 ? "ab" : "abc");
    const change = { origin: { idempotencyKey: name }, command: "replace", heir: "a", partial: number === 0, roster };
    return machine.state.nextRoster ? machine.change(change) : machine.joint(change);
  },
};

const workerOf = ({ state }, number) => [...state.workers.values()][number % 3]?.row ?? { presence: 1n };
const partitionOf = ({ state }, number) => state.groups.get("g")?.partitions[number];

const laterActions = {
  ...actions,
  permit: (app, name, number) =>
    app.send("acquire", { name, holder: "h", ttl, limit: 2, value: text(name) }, number * 9000),
  set: (app, name, number) => app.send("setLeaseValue", { name, epoch: epochOf(app, name), value: text(`${number}`) }),
  revoke: (app, name, number) => app.state.nextRoster || app.revoke(name, [epochOf(app, name)], number === 0),
  put: (app, name, number) => app.send("putRecord", { name, value: text(name.repeat(number)) }),
  move: (app, name) => app.send("transact", { operations: [op("deleteRecord", { name }), assign(name)] }),
  join: (app, name) => app.join(name, 40, { orMore: true }),
  leave: (app, _, number) => app.send("closePresence", { presence: workerOf(app, number).presence }),
  drain: (app, member) => app.send("drainWorker", { group: "g", member }),
  grow: (app, _, number) => app.send("growGroup", { group: "g", partitions: 40 + number }),
  save: (app, name, partition) =>
    app.send("saveCheckpoint", {
      group: "g",
      partition,
      epoch: partitionOf(app, partition)?.epoch,
      checkpoint: text(name),
    }),
  obey: (app) => partitionOf(app, 0) && app.obey(),
  overrun: (app) => app.expireWorkers(),
};

const names = fc.constantFrom("k", "\ufeffk", "é/😀");

test.each([
  [1, () => new Machine(), actions],
  [2, () => new App(), laterActions],
])(
  "at version %i, a snapshot encoded while later entries apply restores its state, which keeps step",
  (_, start, actions) => {
    const steps = fc.array(fc.tuple(fc.constantFrom(...Object.keys(actions)), names, fc.nat(5)), { size: "medium" });
    const property = fc.property(steps, steps, fc.integer({ min: 1, max: 8 }), (before, during, rows) => {
      const machine = start();
      for (const [action, name, number] of before) actions[action](machine, name, number);
      const index = machine.log.length;
      const expected = dump(machine.state);
      const pages = toPages(machine.state, rows)[Symbol.iterator]();
      const chunks = [];
      for (const [action, name, number] of during) {
        actions[action](machine, name, number);
        if (number % 2) chunks.push(pages.next().value ?? new Uint8Array());
      }
      const state = restored([...chunks, ...pages]);
      expect(dump(state)).toEqual(expected);
      for (const entry of machine.log.slice(index)) apply(state, entry);
      expect(dump(state)).toEqual(dump(machine.state));
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  },
);

test("chunks stay small however large the state is", () => {
  const machine = new Machine();
  for (let at = 0; at < 600; at++) machine.batch({ session: { sequence: BigInt(at) }, commands: [assign(`k${at}`)] });
  expect(Math.max(...[...toPages(machine.state, 20)].map((chunk) => chunk.length))).toBeLessThan(1000);
});

test("large rows are cut by bytes, however unevenly they lie, and only a row alone exceeds the limit", () => {
  const { state } = new Machine();
  const kilobytes = [...Array(8).fill(400), 1500, ...Array(50).fill(1)];
  for (const [at, size] of kilobytes.entries()) state.retiredDisks.add(String(at).padEnd(size * 1000, "x"));
  const chunks = [...toPages(state, 1000)];
  const oversized = chunks.filter(({ length }) => length > maxChunkBytes);
  expect(oversized.map((chunk) => fromBinary(PageSchema, chunk).retiredDisks.length)).toEqual([1]);
  expect(dump(restored(chunks))).toEqual(dump(state));
});

test("a chunk with an unknown section throws", () => {
  expect(() => restored([field(99, "rows")])).toThrow("a section that this version does not know (field 99 of Page)");
});

test.each([
  ["bytes", field(99, "hidden")],
  ["groups as deep as a batch can hold", groups(99, 96)],
])("a stored result of version 1 opens without the %s that a caller hid in its ttl", (_, hidden) => {
  const chunkWith = (...extra) =>
    field(10, field(1, '["app"]'), field(5, field(2, field(2, field(4, varint(1, 5), ...extra)))));
  expect(dump(restored([chunkWith(hidden)]))).toEqual(dump(restored([chunkWith()])));
});
