import { describe, expect, test } from "vitest";
import { acquire, advance, assign, forget, Machine, reasonOf, transfer } from "./testing/machine.ts";

test("the first assignment wins, and a later one learns the winner", () => {
  const machine = new Machine();
  expect(machine.run(assign("k", " A "))).toMatchObject({ created: true, ownership: { home: "a", epoch: 1n } });
  expect(machine.run(assign("k", "b"))).toMatchObject({ created: false, ownership: { home: "a", epoch: 1n } });
});

test("epochs come from one counter, and do not fall after a key is forgotten", () => {
  const machine = new Machine();
  expect(machine.run(assign("k")).ownership.epoch).toBe(1n);
  expect(machine.run(acquire("l", "x")).lease.epoch).toBe(2n);
  expect(machine.run(transfer("k", "b", 1n)).ownership).toMatchObject({ home: "b", epoch: 3n });
  expect(machine.run(advance("k")).ownership).toMatchObject({ home: "b", epoch: 4n });
  expect([...machine.state.keysByHome]).toEqual([["b", 1]]);
  machine.run(forget("k", 4n));
  expect(machine.state.keysByHome.size).toBe(0);
  expect(machine.run(assign("k"))).toMatchObject({ created: true, ownership: { epoch: 5n } });
});

test.each([
  ["a transfer at another epoch", transfer("k", "b", 9n), "STALE_EPOCH"],
  ["an advance at epoch 0", advance("k", 0n), "STALE_EPOCH"],
  ["forgetting at another epoch", forget("k", 9n), "STALE_EPOCH"],
  ["a transfer of an unknown key", transfer("other", "b"), "UNKNOWN_KEY"],
  ["a transfer to a stranger", transfer("k", "z"), "UNKNOWN_MEMBER"],
  ["an assignment to a stranger", assign("other", "z"), "UNKNOWN_MEMBER"],
  ["an empty key", assign(""), "INVALID_REQUEST"],
  ["an empty home", assign("other", ""), "INVALID_REQUEST"],
  ["a key of 513 bytes", assign("€".repeat(171)), "LIMIT_EXCEEDED"],
  ["an empty command", {}, "INVALID_REQUEST"],
])("%s is refused and changes nothing", (_, command, reason) => {
  const machine = new Machine();
  machine.run(assign("k"));
  expect(reasonOf(machine.run(command))).toBe(reason);
  expect(machine.state).toMatchObject({ epoch: 1n, revision: 1n, keysByHome: new Map([["a", 1]]) });
});

test("a key of exactly 512 bytes is taken", () => {
  expect(new Machine().run(assign("é".repeat(256))).created).toBe(true);
});

test("keys and leases share the policy's limit", () => {
  const machine = new Machine({ maxKeys: 2 });
  machine.run(assign("k"));
  machine.run(acquire("l", "x"));
  expect(reasonOf(machine.run(assign("k2")))).toBe("LIMIT_EXCEEDED");
  expect(reasonOf(machine.run(acquire("l2", "x")))).toBe("LIMIT_EXCEEDED");
  expect(machine.run(assign("k")).ownership.home).toBe("a");
  machine.run(forget("k"));
  expect(machine.run(assign("k2")).created).toBe(true);
});

test("a command fails alone in its batch, and a batch that cannot be decoded is refused", () => {
  const machine = new Machine();
  const results = machine.batch({ session: { id: "s" }, commands: [assign("k"), advance("other"), advance("k")] });
  expect(results.map(reasonOf)).toEqual([undefined, "UNKNOWN_KEY", undefined]);
  expect(reasonOf(machine.append({ case: "batch", value: new Uint8Array([0x1a, 0xff]) }))).toBe("INVALID_REQUEST");
});

describe("when a home is removed", () => {
  function removing() {
    const machine = new Machine();
    for (const command of [assign("k1", "c"), assign("k2", "b"), assign("k3", "c")]) machine.run(command);
    const change = { command: "remove", target: "c", heir: "b", roster: machine.rosterOf("ab") };
    machine.joint(change);
    return { machine, change };
  }

  test("its keys move to the heir, with new epochs, at the final entry", () => {
    const { machine, change } = removing();
    expect(machine.state.keys.get("k1").home).toBe("c");
    machine.change(change);
    const keys = [...machine.state.keys.from("")].map(([key, { home, epoch }]) => `${key} ${home} ${epoch}`);
    expect(keys).toEqual(["k1 b 4", "k2 b 2", "k3 b 5"]);
    expect([...machine.state.keysByHome]).toEqual([["b", 3]]);
    expect(machine.state.events.newest.ownership).toMatchObject({ key: "k3", home: "b" });
  });

  test("with another in the same change, each one's keys go to its own heir", () => {
    const machine = new Machine();
    machine.change({ command: "add", roster: machine.rosterOf("abcd") });
    for (const command of [assign("k1", "c"), assign("k2", "d"), assign("k3", "c")]) machine.run(command);
    const heirs = [
      { member: "c", heir: "b" },
      { member: "d", heir: "a" },
    ];
    machine.change({ command: "apply", heirs, roster: machine.rosterOf("ab") });
    const keys = [...machine.state.keys.from("")].map(([key, { home, epoch }]) => `${key} ${home} ${epoch}`);
    expect(keys).toEqual(["k1 b 4", "k2 a 6", "k3 b 5"]);
  });

  test("it gets no more keys after the joint entry", () => {
    const { machine } = removing();
    expect(machine.run(assign("k4", "c")).refusal.message).toContain("c is leaving");
    expect(reasonOf(machine.run(transfer("k2", "c")))).toBe("UNKNOWN_MEMBER");
    expect(machine.run(assign("k4", "a")).created).toBe(true);
  });
});
