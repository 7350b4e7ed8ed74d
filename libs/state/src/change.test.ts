import { createHash } from "node:crypto";
import { Outcome } from "@quorate/api/v1/membership";
import { describe, expect, test } from "vitest";
import { appendRecord } from "./audit-chain.ts";
import { hashRecord, limits, recordsAfter, storedReceipt, votersOf } from "./index.ts";
import { Machine } from "./testing/machine.ts";

const origin = { actor: "admin", idempotencyKey: "once", fingerprint: "f" };

test("a change of voters has one receipt, one record and one version, all at its final entry", () => {
  const machine = new Machine();
  const { state } = machine;
  const change = { origin, command: "remove", target: "c", roster: machine.rosterOf("ab") };
  expect(machine.joint(change)).toBeUndefined();
  expect([state.roster.version, state.records.length, state.receipts.size]).toEqual([1n, 1, 0]);
  const receipt = machine.change(change);
  const facts = { term: 2n, index: 3n, oldVoters: [..."abc"], newVoters: [..."ab"] };
  expect(receipt).toMatchObject({ ...facts, outcome: Outcome.COMMITTED, rosterVersion: 2n });
  expect(state.records.newest).toMatchObject({ ...facts, sequence: 2n, actor: "admin", traceId: receipt.traceId });
  expect(storedReceipt(state, origin).receipt).toBe(receipt);
  expect(state).toMatchObject({ nextRoster: undefined, rosterIndex: 3, retiredDisks: new Set(["disk-c"]) });
  expect(votersOf(state.roster)).toEqual([..."ab"]);
});

test("no change is recorded once, however often it is appended, and leaves the version alone", () => {
  const machine = new Machine();
  const change = { origin, command: "promote", target: "a", outcome: Outcome.NO_CHANGE };
  const receipt = machine.change(change);
  expect(receipt).toMatchObject({ outcome: Outcome.NO_CHANGE, rosterVersion: 1n });
  expect(machine.change(change)).toBe(receipt);
  expect(machine.state.records.slice().map(({ result }) => result)).toEqual(["committed", "no_change"]);
});

test("a step that is not the last is recorded, and claims the key without a receipt", () => {
  const machine = new Machine();
  const roster = machine.rosterOf("abc", "d");
  expect(machine.change({ origin, command: "replace", partial: true, roster })).toBeUndefined();
  expect(storedReceipt(machine.state, origin)).toMatchObject({ origin, receipt: undefined });
  expect(machine.state.records.length).toBe(2);
});

test("the note of a member's disk has no version and no record, and retires the disk that it replaces", () => {
  const machine = new Machine();
  const { roster } = machine.state;
  const members = roster.members.map((member) => (member.name === "b" ? { ...member, disk: "new" } : member));
  machine.change({ roster: { ...roster, members } });
  expect(machine.state).toMatchObject({ roster: { version: 1n, members }, retiredDisks: new Set(["disk-b"]) });
  expect([machine.state.records.length, machine.state.rosters.length]).toEqual([1, 1]);
});

test("a receipt is the actor's own, and expires by a committed entry after 15 minutes", () => {
  const machine = new Machine();
  machine.change({ origin, command: "promote" });
  expect(storedReceipt(machine.state, { ...origin, actor: "other" })).toBeUndefined();
  machine.wait(limits.retryMs - 1);
  expect(storedReceipt(machine.state, origin)).toBeDefined();
  machine.wait(1);
  expect(storedReceipt(machine.state, origin)).toBeUndefined();
});

describe("the audit chain", () => {
  test("starts with a known hash, and each record names the one before", () => {
    const machine = new Machine();
    machine.change({ command: "promote" });
    const encoded =
      '["","1","1","1700000000","123000000","admin","bootstrap","a","committed","","2","1",[],["a","b","c"],' +
      '"0af7651916cd43dd8448eb211c80319c","b7ad6b7169203331"]';
    const [first, second] = machine.state.records.slice();
    expect(first.hash).toBe(createHash("sha256").update(encoded).digest("hex"));
    expect(first.hash).toBe("b5cc65b0fedeef8e62e7c7c84005883758363fe18356f20baea26759014d26ba");
    expect(second.previousHash).toBe(first.hash);
  });

  test("covers every field of a record but the sink's own mark", () => {
    const record = new Machine().state.records.newest;
    const { $typeName, hash, lost, time, ...fields } = record;
    for (const [field, value] of Object.entries(fields)) {
      expect(hashRecord({ ...record, [field]: `${value}x` }), field).not.toBe(hash);
    }
    expect(hashRecord({ ...record, time: { ...time, nanos: 1 } })).not.toBe(hash);
    expect(hashRecord({ ...record, lost: true })).toBe(hash);
  });

  test("keeps its newest records, and gives them from any sequence", () => {
    const { state } = new Machine();
    const last = BigInt(limits.records);
    for (let sequence = 2n; sequence <= last; sequence++) state.records.push({ sequence, hash: "" });
    for (let count = 0; count < 3; count++) appendRecord(state, {});
    const after = (sequence) => recordsAfter(state, sequence, 2).map((record) => record.sequence);
    expect([after(0n), after(10n), after(last + 2n), after(last + 3n)]).toEqual([
      [4n, 5n],
      [11n, 12n],
      [last + 3n],
      [],
    ]);
  });
});
