import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { expect, test } from "vitest";
import { beginGeneration, eventsAfter, recoveredRoster } from "./index.ts";
import { acquire, assign, Machine, reasonOf, renew, traceparent } from "./testing/machine.ts";

const generation = 1_700_000_000_000_000n;

function recover(machine, voters, learners = "") {
  const peers = [...voters, ...learners].map((name) => ({ name, address: "new:1", nonVoter: learners.includes(name) }));
  const roster = recoveredRoster(machine.state, peers, (name) => `rebuilt-${name}`);
  const position = { index: machine.log.length, term: 2 };
  beginGeneration(machine.state, { generation, roster, position, timeMs: 5, detail: "", traceparent });
}

test("the roster is the file's, with policy and zones carried over, and no key loses its home", () => {
  const machine = new Machine({ targetVoters: 3 });
  const before = machine.rosterOf("abcd");
  machine.change({ roster: { ...before, members: before.members.map((member) => ({ ...member, zone: "east" })) } });
  machine.run(assign("k", "c"));
  recover(machine, "a", "b");
  expect(machine.state.roster).toMatchObject({
    version: 2n,
    policy: { targetVoters: 3 },
    members: [
      { name: "a", voter: true, address: "new:1", zone: "east", disk: "rebuilt-a" },
      { name: "b", voter: false, held: true },
      { name: "c", voter: false, held: true, address: "", disk: "" },
    ],
  });
  expect(machine.state.retiredDisks).toEqual(new Set(["disk-a", "disk-b", "disk-c", "disk-d"]));
});

test("epochs and revisions continue from the generation, and watchers must list again", () => {
  const machine = new Machine();
  machine.run(assign("old"));
  recover(machine, "a");
  expect(machine.run(assign("new")).ownership.epoch).toBe(generation + 1n);
  expect(reasonOf(eventsAfter(machine.state, 1n, ""))).toBe("REVISION_COMPACTED");
  expect(eventsAfter(machine.state, generation, "").events).toHaveLength(1);
});

test("the recovery's record continues the chain, and a transition in flight is dropped", () => {
  const machine = new Machine();
  const { hash } = machine.state.records.newest;
  machine.joint({ command: "remove", roster: machine.rosterOf("ab") });
  recover(machine, "c");
  const record = { command: "recover", generation, sequence: 2n, previousHash: hash, newVoters: ["c"] };
  expect(machine.state.records.newest).toMatchObject(record);
  expect(machine.run(assign("k", "c")).created).toBe(true);
});

test("old leases end, and none is granted until the pause is over", () => {
  const machine = new Machine();
  machine.run(acquire("l", "old"));
  machine.run(acquire("l", "old waiter"), 60_000);
  recover(machine, "a");
  expect(machine.state.leasePauseMs).toBe(300_000);
  expect(reasonOf(machine.run(renew("l", 1n)))).toBe("STALE_EPOCH");
  expect(machine.run(acquire("other", "x")).refusal.message).toContain("quorate lease resume");
  machine.run(acquire("l", "new waiter"), 60_000);
  machine.change({ command: "resume-leases", resumeLeases: true });
  expect(machine.state.grants.get("l")[0].lease).toMatchObject({ holder: "new waiter", epoch: generation + 1n });
  expect(machine.touched).toEqual(["l"]);
});

test("the pause outlasts a lease granted before the limit was lowered", () => {
  const machine = new Machine();
  machine.run(acquire("l", "x", 200_000));
  const { roster } = machine.state;
  machine.change({ roster: { ...roster, policy: { ...roster.policy, maxLeaseTtl: durationFromMs(1000) } } });
  recover(machine, "a");
  expect(machine.state.leasePauseMs).toBe(200_000);
});
