import { expect, test } from "vitest";
import { limits } from "./index.ts";
import { advance, assign, Machine, reasonOf } from "./testing/machine.ts";

function withKey() {
  const machine = new Machine();
  machine.run(assign("k"));
  const keyed = (origin = {}) =>
    machine.batch({
      origin: { actor: "app", idempotencyKey: "once", fingerprint: "f", ...origin },
      commands: [advance("k")],
    });
  const numbered = (sequence, floor, commands = [advance("k")]) =>
    machine.batch({ origin: { actor: "app" }, session: { id: "s", sequence, floor }, commands });
  return { machine, keyed, numbered };
}

const epochOf = ([result]) => result.ownership.epoch;

test("a retry with an idempotency key gets the first answer, and keys are scoped to the actor", () => {
  const { keyed } = withKey();
  expect([keyed(), keyed({ actor: "other" }), keyed()].map(epochOf)).toEqual([2n, 3n, 2n]);
});

test("the same key with another command is refused", () => {
  const { machine, keyed } = withKey();
  keyed();
  expect(reasonOf(keyed({ fingerprint: "g" }))).toBe("IDEMPOTENCY_KEY_REUSED");
  expect(machine.state.epoch).toBe(2n);
});

test("a result is kept for 15 minutes of the cluster's clock, which never goes back", () => {
  const { machine, keyed } = withKey();
  keyed();
  machine.wait(limits.retryMs - 1);
  machine.wait(-5000);
  expect(machine.state.clockMs).toBe(limits.retryMs - 1);
  expect(epochOf(keyed())).toBe(2n);
  machine.wait(5001);
  expect(machine.state).toMatchObject({ shares: { results: { used: 0 } }, retryResults: new Map() });
  expect(epochOf(keyed())).toBe(3n);
});

test("a session's batches take effect once, in whatever order they arrive", () => {
  const { numbered } = withKey();
  expect([2n, 1n, 2n, 1n].map((sequence) => epochOf(numbered(sequence, 1n)))).toEqual([2n, 3n, 2n, 3n]);
});

test("a session's floor frees its results, and a straggler below it does not run again", () => {
  const { machine, numbered } = withKey();
  numbered(1n, 1n);
  const size = machine.state.shares.results.used;
  for (let sequence = 2n; sequence <= 100n; sequence++) numbered(sequence, sequence);
  expect(machine.state.shares.results.used).toBe(size);
  expect(reasonOf(numbered(50n, 50n))).toBe("INVALID_REQUEST");
  expect(machine.state.epoch).toBe(101n);
});

test("with the results at their cap, a new batch is refused, a retry is answered, and a floor makes room", () => {
  const { machine, numbered } = withKey();
  numbered(1n, 1n);
  machine.state.shares.results.add("", limits.unsharedResults - machine.state.shares.results.used);
  expect(numbered(2n, 1n)).toMatchObject({ retryable: true, message: expect.stringContaining("250000") });
  expect(epochOf(numbered(1n, 1n))).toBe(2n);
  expect(epochOf(numbered(2n, 2n))).toBe(3n);
});

test("idempotency keys that have filled their share leave room for sessions", () => {
  const { machine, keyed, numbered } = withKey();
  machine.state.shares.results.add("", limits.keyedResults - machine.state.shares.results.used);
  expect(keyed()).toMatchObject({ retryable: true, message: expect.stringContaining("200000") });
  expect(epochOf(numbered(1n, 1n))).toBe(2n);
});
