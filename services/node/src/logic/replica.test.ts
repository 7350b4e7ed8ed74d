import { create } from "@bufbuild/protobuf";
import { IdentitySchema } from "@quorate/api/storage/v1/identity";
import { apply, emptyState, listKeys, toPages } from "@quorate/state";
import { App } from "@quorate/state/testing/app";
import { assign, Machine, restored, transfer } from "@quorate/state/testing/machine";
import { describe, expect, test } from "vitest";
import { Replica } from "./replica.ts";
import { defaultNodeSettings } from "./start.ts";

const keyCount = 40_000;
const keyOf = (number) => String(number).padStart(5, "0");

const machine = new Machine().upgrade();
for (let from = 0; from < keyCount; from += 1000) {
  machine.batch({ commands: Array.from({ length: 1000 }, (_, at) => assign(keyOf(from + at), "c")) });
}
const removal = { command: "remove", target: "c", heir: "b", roster: machine.rosterOf("ab") };
machine.joint(removal);
const joint = machine.log.at(-1);
machine.change(removal);
const final = machine.log.at(-1);
machine.run(transfer(keyOf(0), "a"));

function stateAt(index, log = machine.log) {
  const state = emptyState();
  for (const entry of log.slice(0, index)) apply(state, entry);
  return state;
}

/** A follower that has applied the log up to a snapshot, by default the joint entry, and knows that the rest is committed. */
function follower(log = machine.log, snapshot = { index: joint.index, term: 2, configuration: joint }) {
  const due = [];
  const ports = {
    clock: { now: () => 0, wall: () => Number.POSITIVE_INFINITY, soon: (run) => due.push(run), after: () => () => {} },
    random: { fraction: () => 0.5 },
    tracer: { child: () => ({ end() {} }) },
    disk: { commit: () => new Promise(() => {}) },
    fail: (error) => expect.unreachable(error.stack),
  };
  const identity = create(IdentitySchema, { name: "a", disk: "disk-a", clusterId: "cluster", generation: 1n });
  const durable = {
    hardState: { term: 2, vote: "", commit: log.length },
    snapshot,
    entries: log.slice(snapshot.index),
  };
  const settings = { ...defaultNodeSettings, name: "a" };
  const replica = new Replica(settings, ports, identity, { durable, state: stateAt(snapshot.index, log) });
  replica.run({ send() {}, install: () => ({}), applied() {}, turned() {} });
  return { replica, turn: () => due.shift()(), idle: () => due.length === 0 };
}

/** What a caller could learn of the move. */
function seen({ applied, state }) {
  const [second] = listKeys(state, { prefix: keyOf(1), pageToken: "" }).ownerships;
  const homes = [second.home, state.keys.get(keyOf(keyCount - 1)).home, ...state.keysByHome.keys()];
  return { applied, homes, members: state.roster.members.length, revision: state.revision, last: state.events.newest };
}

const bytesOf = (state) => Buffer.concat([...toPages(state, 1000)]);

describe("while the keys of a removed member move", () => {
  test("a turn handles at most 10,000 of them, and none shows until all do", () => {
    const { replica, turn, idle } = follower();
    const before = seen(replica);
    let turns = 1;
    for (turn(); replica.applied < final.index; turn(), turns++) expect(seen(replica)).toEqual(before);
    expect(turns).toBeGreaterThan(keyCount / 10_000);
    expect(turns).toBeLessThan(keyCount / 4000);
    while (!idle()) turn();
    expect(seen(replica)).toEqual(seen({ applied: machine.log.length, state: machine.state }));
    expect(seen(replica).homes).toEqual(["b", "b", "b", "a"]);
  });

  test("a snapshot that is begun holds the state from before", () => {
    const { replica, turn, idle } = follower();
    turn();
    const pages = toPages(replica.state, 1000);
    while (!idle()) turn();
    expect(Buffer.concat([...pages]).equals(bytesOf(stateAt(joint.index)))).toBe(true);
  });

  test("a snapshot that is installed ends the work, which then spoils no later entry", () => {
    const { replica, turn, idle } = follower();
    turn();
    expect(replica.applied).toBe(joint.index);
    const later = Object.assign(new Machine(), {
      state: restored(toPages(machine.state, 1000)),
      log: [...machine.log],
    });
    later.wait(1);
    const base = { index: later.log.length, term: 2, configuration: final };
    expect(replica.restore(base, restored(toPages(later.state, 1000)))).toBe(true);
    later.change({ command: "policy", roster: later.state.roster });
    const append = { kind: "append", term: 2, session: 1, round: 0, commit: later.log.length };
    const message = { ...append, previousIndex: base.index, previousTerm: 2, matched: 0, entries: later.log.slice(-1) };
    replica.raft.receive({ name: "b", disk: "disk-b" }, message);
    while (!idle()) turn();
    expect(replica.applied).toBe(later.log.length);
    expect(replica.state.keys.get(keyOf(0))).toEqual(later.state.keys.get(keyOf(0)));
  });

  test("a stop ends the work, and leaves the state from before", () => {
    const { replica, turn, idle } = follower();
    const before = seen(replica);
    turn();
    replica.halt();
    turn();
    expect([idle(), seen(replica)]).toEqual([true, before]);
  });
});

test("a turn applies few joins of a large group, however little of the log they take", () => {
  const app = new App();
  const before = app.log.length;
  for (let worker = 0; worker < 20; worker++) app.join(`w${worker}`, 5000);
  const configuration = app.log.slice(0, before).findLast(({ configuration }) => configuration);
  const { replica, turn, idle } = follower(app.log, { index: before, term: configuration.term, configuration });
  const joined = [];
  for (; !idle(); joined.push(replica.state.workers.size)) turn();
  expect([...new Set(joined)]).toEqual([2, 4, 6, 8, 10, 12, 14, 16, 18, 20]);
});
