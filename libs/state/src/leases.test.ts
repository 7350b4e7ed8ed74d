import { describe, expect, test } from "vitest";
import { limits, turnOf } from "./index.ts";
import { acquire, Machine, reasonOf, release, renew } from "./testing/machine.ts";

/** `x` holds the lease `l` at epoch 1. */
function held() {
  const machine = new Machine();
  machine.run(acquire("l", "x"));
  const wait = (holder, ms = 60_000) => ({ lease: "l", number: machine.run(acquire("l", holder), ms).ticket });
  return { machine, wait, holder: () => machine.state.grants.get("l")?.[0].lease.holder };
}

test("a held lease says who has it, even to its holder", () => {
  const { machine } = held();
  for (const name of "xy") {
    const result = machine.run(acquire("l", name));
    expect(reasonOf(result)).toBe("LEASE_HELD");
    expect(result.refusal).toMatchObject({ holder: "x", epoch: 1n });
  }
});

test("renewing and releasing need the current epoch", () => {
  const { machine } = held();
  expect(reasonOf(machine.run(renew("l", 2n)))).toBe("STALE_EPOCH");
  expect(machine.run(release("l", 0n)).refusal.epoch).toBe(1n);
  expect(machine.run(renew("l", 1n)).lease.epoch).toBe(1n);
  machine.run(release("l", 1n));
  expect(machine.run(renew("l", 1n)).refusal.message).toContain("nobody holds it");
  expect(machine.run(acquire("l", "y")).lease.epoch).toBe(2n);
});

test.each([
  [999, "INVALID_REQUEST"],
  [-5000, "INVALID_REQUEST"],
  [1000, undefined],
  [300_000, undefined],
  [300_001, "LIMIT_EXCEEDED"],
])("a ttl of %i ms gets %s", (ms, reason) => {
  expect(reasonOf(new Machine().run(acquire("l", "x", ms)))).toBe(reason);
});

test("only an expiry that names the latest grant or renewal ends a lease", () => {
  const { machine, holder } = held();
  const granted = machine.index;
  machine.run(renew("l", 1n));
  const renewed = machine.index;
  expect(machine.touched).toEqual(["l"]);
  machine.wait(3_600_000);
  machine.expire("l", granted);
  expect(holder()).toBe("x");
  machine.expire("l", renewed);
  expect(holder()).toBeUndefined();
  machine.run(acquire("l", "y"));
  machine.expire("l", renewed);
  expect(holder()).toBe("y");
});

describe("the line for a lease", () => {
  test("is served first come first, after a release or an expiry", () => {
    const { machine, wait } = held();
    const [first, second] = [wait("y"), wait("z")];
    expect(turnOf(machine.state, first)).toBeUndefined();
    machine.run(release("l", 1n));
    expect(turnOf(machine.state, first).lease).toMatchObject({ holder: "y", epoch: 2n });
    expect(turnOf(machine.state, second)).toBeUndefined();
    machine.expire("l", machine.index);
    expect(turnOf(machine.state, second).lease).toMatchObject({ holder: "z", epoch: 3n });
    expect(machine.state).toMatchObject({ shares: { waiters: { used: 0 } }, lines: new Map() });
  });

  test("passes over places that lapsed or were given up", () => {
    const { machine, wait, holder } = held();
    const [lapsed, withdrawn] = [wait("lapsed", 1000), wait("withdrawn"), wait("patient")];
    machine.batch({ withdraw: withdrawn });
    machine.wait(1000);
    machine.run(release("l", 1n));
    expect(holder()).toBe("patient");
    for (const ticket of [lapsed, withdrawn]) expect(reasonOf(turnOf(machine.state, ticket))).toBe("LEASE_HELD");
  });

  test("lets a ticket give back the lease that it won, until that is renewed", () => {
    const { machine, wait, holder } = held();
    const [first, second] = [wait("y"), wait("z")];
    machine.run(release("l", 1n));
    machine.batch({ withdraw: first });
    expect(holder()).toBe("z");
    machine.run(renew("l", 3n));
    machine.batch({ withdraw: second });
    machine.batch({ withdraw: { lease: "l", number: 0n } });
    expect(holder()).toBe("z");
  });

  test("is bounded, and has room again once places lapse", () => {
    const { machine, wait } = held();
    for (let count = 0; count < limits.waitersPerLease; count++) wait("y", 1000);
    expect(reasonOf(machine.run(acquire("l", "z"), 1000))).toBe("OVERLOADED");
    machine.wait(1000);
    expect(wait("z").number).toBe(machine.index);
    expect(machine.state.shares.waiters.used).toBe(1);
  });
});
