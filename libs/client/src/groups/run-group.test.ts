import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { QuorateError } from "../errors.ts";
import { runGroup } from "./run-group.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const ttl = 10_000;
const never = () => new Promise(() => {});
const clock = {
  now: () => Date.now(),
  after(ms, run) {
    const timer = setTimeout(run, ms);
    return () => clearTimeout(timer);
  },
};

/** A worker that is given partition 0 at version 5, and then hears of no change. */
function start(scripted = {}, handler = never, chosen = {}) {
  let presence = 0n;
  const calls = {
    openPresence: async () => ({ presence: ++presence }),
    renewPresence: async () => ({}),
    closePresence: vi.fn(async () => ({})),
    joinGroup: vi.fn(async () => ({})),
    getAssignment: async ({ afterVersion }) =>
      afterVersion ? never() : { changes: [{ number: 0, epoch: presence, giveUp: 0n }], version: 5n, partitions: 1 },
    ...scripted,
  };
  const [runs, errors] = [[], []];
  const stop = new AbortController();
  const options = { member: "a", partitions: 1, ttl, signal: stop.signal, onError: (error) => errors.push(error) };
  void runGroup({ clock, calls }, "g", { ...options, ...chosen }, (held) => {
    runs.push(held);
    return handler(held);
  });
  return { calls, runs, errors, stop };
}

const overdueAt = (version) => async () => ({ news: { granted: [], lost: [], overdue: [{ claim: 1n, version }] } });

test("a renewal that leaves out what the worker has yet to read covers nothing", async () => {
  const { runs, calls } = start({ renewPresence: overdueAt(6n) });
  await vi.advanceTimersByTimeAsync(0.9 * ttl - 1);
  expect(runs[0].signal.aborted).toBe(false);
  await vi.advanceTimersByTimeAsync(2);
  expect(runs[0].signal.reason).toMatchObject({ reason: "LEASE_LOST" });
  expect(calls.joinGroup.mock.calls[1][0]).toMatchObject({ presence: 2n, previousPresence: 1n, orMore: true });
});

test("a renewal that leaves out only what the worker has stopped covers the rest", async () => {
  const { runs } = start({ renewPresence: overdueAt(5n) });
  await vi.advanceTimersByTimeAsync(3 * ttl);
  expect(runs.map(({ signal }) => signal.aborted)).toEqual([false]);
});

test("a partition that comes back waits for its earlier handler, but no longer than the handover", async () => {
  const renewPresence = async ({ presence }) =>
    presence === 1n ? Promise.reject(new QuorateError("PRESENCE_ENDED", "ended")) : {};
  const { runs } = start({ renewPresence });
  await vi.advanceTimersByTimeAsync(0.3 * ttl + ttl - 1);
  expect(runs.map(({ signal }) => signal.aborted)).toEqual([true]);
  await vi.advanceTimersByTimeAsync(2);
  expect(runs.map(({ epoch }) => epoch)).toEqual([1n, 2n]);
});

test("a save sits out an outage while the partition is held, and after that says that its outcome is unknown", async () => {
  const down = () => Promise.reject(new QuorateError("NO_LEADER", "down"));
  const saveCheckpoint = vi.fn(down);
  const { runs, errors } = start({ saveCheckpoint, renewPresence: down }, ({ save }) => save("x"));
  await vi.advanceTimersByTimeAsync(0.9 * ttl - 1);
  expect([runs.length, errors, saveCheckpoint.mock.calls.length > 1]).toEqual([1, [], true]);
  await vi.advanceTimersByTimeAsync(200);
  expect(errors.map(({ reason }) => reason)).toEqual(["LEASE_LOST", "OUTCOME_UNKNOWN"]);
});

test("a save sits out an overload, and its handler is not run again", async () => {
  const saveCheckpoint = vi.fn(() => Promise.reject(new QuorateError("OVERLOADED", "busy")));
  const saved = vi.fn();
  const { runs, errors } = start({ saveCheckpoint }, ({ save }) => save("x").then(saved));
  await vi.advanceTimersByTimeAsync(2 * ttl);
  saveCheckpoint.mockResolvedValue({});
  await vi.advanceTimersByTimeAsync(200);
  expect([runs.length, errors, saved.mock.calls.length]).toEqual([1, [], 1]);
});

test.each([
  ["OVERLOADED", 0, ttl],
  ["OUTCOME_UNKNOWN", ttl, ttl],
  ["OVERLOADED", 3 * ttl, 3 * ttl],
])("saves that meet %s, with a handover of %d ms, delay leaving by %d ms", async (reason, handover, delay) => {
  const saveCheckpoint = () => Promise.reject(new QuorateError(reason, "busy"));
  const { calls, errors, stop } = start({ saveCheckpoint }, ({ save }) => save("x"), { handover });
  await vi.advanceTimersByTimeAsync(1);
  stop.abort();
  await vi.advanceTimersByTimeAsync(delay - 200);
  expect(calls.closePresence).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(400);
  expect(errors.at(-1).reason).toBe(reason);
  expect(calls.closePresence).toHaveBeenCalled();
});

test("a last save sits out an outage for the whole of a handover that is longer than the ttl", async () => {
  const saveCheckpoint = vi.fn(() => Promise.reject(new QuorateError("NO_LEADER", "down")));
  const saved = vi.fn();
  const { errors, stop } = start({ saveCheckpoint }, ({ save }) => save("x").then(saved), { handover: 4 * ttl });
  await vi.advanceTimersByTimeAsync(1);
  stop.abort();
  await vi.advanceTimersByTimeAsync(4 * ttl - 300);
  saveCheckpoint.mockResolvedValue({});
  await vi.advanceTimersByTimeAsync(200);
  expect([errors, saved.mock.calls.length]).toEqual([[], 1]);
});

test("a worker that has been in the group sits out an authority that reaches only a blank node", async () => {
  const renewPresence = async ({ presence }) =>
    presence === 1n ? Promise.reject(new QuorateError("PRESENCE_ENDED", "ended")) : {};
  const { calls, errors } = start({ renewPresence });
  await vi.advanceTimersByTimeAsync(1);
  calls.joinGroup.mockRejectedValueOnce(new QuorateError("NOT_BOOTSTRAPPED", "blank"));
  await vi.advanceTimersByTimeAsync(ttl);
  expect(errors.map(({ reason }) => reason)).toEqual(["LEASE_LOST", "NOT_BOOTSTRAPPED"]);
  expect(calls.joinGroup.mock.lastCall[0]).toMatchObject({
    presence: 3n,
    firstPresence: 1n,
    previousPresence: 2n,
    drain: false,
  });
});

const slowly = () => new Promise((resolve) => setTimeout(resolve, 0.4 * ttl, {}));
const unanswered = () => Promise.reject(new QuorateError("OUTCOME_UNKNOWN", "timed out"));

test.each([
  ["slow", slowly],
  ["unanswered", unanswered],
])("a join that is %s is sent again in the same presence", async (_, first) => {
  const joinGroup = vi.fn(async () => ({})).mockImplementationOnce(first);
  const { runs, errors } = start({ joinGroup, renewPresence: never });
  await vi.advanceTimersByTimeAsync(0.5 * ttl);
  expect(joinGroup.mock.calls.map(([{ presence }]) => presence)).toEqual([1n, 1n]);
  expect([runs.length, errors]).toEqual([1, []]);
});

test("joins that stay slow are reported", async () => {
  const { runs, errors } = start({ joinGroup: slowly, renewPresence: never });
  await vi.advanceTimersByTimeAsync(2 * ttl);
  expect([runs, errors.map(({ message }) => message)]).toEqual([[], [expect.stringContaining("raise ttl")]]);
});

const endsFirstPresence = async ({ presence }) =>
  presence === 1n ? Promise.reject(new QuorateError("PRESENCE_ENDED", "ended")) : {};

test("a worker that must join again while the cluster is full waits for room", async () => {
  const { calls, errors, runs } = start({ renewPresence: endsFirstPresence }, () => {});
  await vi.advanceTimersByTimeAsync(1);
  calls.joinGroup.mockRejectedValueOnce(new QuorateError("LIMIT_EXCEEDED", "max_bytes is reached"));
  await vi.advanceTimersByTimeAsync(ttl);
  expect([errors.map(({ reason }) => reason), runs.length]).toEqual([["LEASE_LOST", "LIMIT_EXCEEDED"], 2]);
});

test("a handler that ignores its signal is reported once", async () => {
  const { errors } = start({ renewPresence: endsFirstPresence });
  await vi.advanceTimersByTimeAsync(5 * ttl);
  expect(errors.filter(({ message }) => message.includes("still runs 10000 ms after its signal"))).toHaveLength(1);
});

test("a save that another writer has overtaken fails, and one that the handler has overtaken does not", async () => {
  const { runs } = start({ saveCheckpoint: () => Promise.reject(new QuorateError("CONDITION_FAILED", "comes after")) });
  await vi.advanceTimersByTimeAsync(1);
  const saves = await Promise.allSettled([runs[0].save("1"), runs[0].save("2")]);
  expect(saves.map(({ status }) => status)).toEqual(["fulfilled", "rejected"]);
});

test.each([
  ["STALE_EPOCH", "at once", []],
  ["STALE_EPOCH", "after an overload", ["OVERLOADED"]],
  ["OUTCOME_UNKNOWN", "after an attempt that got no answer", ["OUTCOME_UNKNOWN"]],
])("a save throws %s, and stops the work, if it is refused %s", async (reason, _, earlier) => {
  const reasons = [...earlier, "STALE_EPOCH"];
  const saveCheckpoint = () => Promise.reject(new QuorateError(reasons.shift(), "scripted"));
  const thrown = [];
  const { runs } = start({ saveCheckpoint }, ({ save }) => save("x").catch((error) => thrown.push(error.reason)));
  await vi.advanceTimersByTimeAsync(1000);
  expect([thrown, runs[0].signal.reason.reason]).toEqual([[reason], "STALE_EPOCH"]);
});
