import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { QuorateError } from "../errors.ts";
import { Presences } from "./presences.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const patienceMs = 2000;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const clock = {
  now: () => Date.now(),
  after(ms, run) {
    const timer = setTimeout(run, ms);
    return () => clearTimeout(timer);
  },
};

/** Asks for a lease from a cluster that answers at once, but for the calls given. */
function ask(calls, terms = {}) {
  const usual = {
    openPresence: async () => ({ presence: 1n }),
    renewPresence: async () => ({}),
    claimLease: async () => ({ lease: { epoch: 1n } }),
    dropClaim: vi.fn(async () => ({})),
  };
  const presences = new Presences({ clock, calls: { ...usual, ...calls } }, "me", patienceMs);
  const run = { presences, dropClaim: usual.dropClaim, onLost: vi.fn(), outcome: "pending" };
  presences
    .acquire({ name: "job", holder: "me", ttl: 60_000, grace: 0, wait: true, onLost: run.onLost, ...terms })
    .then(
      () => Object.assign(run, { outcome: "held" }),
      (error) => Object.assign(run, { outcome: error.reason }),
    );
  return run;
}

test("a lease is kept through a cluster whose every commit takes 4 s", async () => {
  const run = ask({
    async renewPresence(_, { timeoutMs }) {
      await pause(Math.min(timeoutMs, 4000));
      if (timeoutMs < 4000) throw new QuorateError("OUTCOME_UNKNOWN", "timed out");
      return {};
    },
  });
  await vi.advanceTimersByTimeAsync(300_000);
  expect([run.outcome, run.onLost.mock.calls]).toEqual(["held", []]);
});

test("a caller whose grants always come too late to use is told, and its claim is dropped", async () => {
  const slowly = () => pause(200).then(() => ({ lease: { epoch: 1n } }));
  const run = ask({ claimLease: slowly, renewPresence: slowly }, { ttl: 1000, grace: 500 });
  await vi.advanceTimersByTimeAsync(2 * patienceMs);
  expect(run.outcome).toBe("LEASE_LOST");
  expect(run.dropClaim).toHaveBeenCalledOnce();
});

test("a caller whose claim numbers are always too low is told", async () => {
  const run = ask({
    claimLease: () => pause(1).then(() => Promise.reject(new QuorateError("CONDITION_FAILED", "low"))),
  });
  await vi.advanceTimersByTimeAsync(1000);
  expect(run.outcome).toBe("CONDITION_FAILED");
});

test("a refusal before a long wait in line does not count against one after it", async () => {
  const full = () => Promise.reject(new QuorateError("OVERLOADED", "full"));
  const answers = [full, async () => ({}), full, async () => ({ lease: { epoch: 1n } })];
  const run = ask({ claimLease: () => answers.shift()() });
  await vi.advanceTimersByTimeAsync(10 * patienceMs);
  run.presences.heard({ presence: 1n, granted: [2n], lost: [] });
  await vi.advanceTimersByTimeAsync(1000);
  expect(run.outcome).toBe("held");
});
