import { once } from "node:events";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { QuorateError } from "../errors.ts";
import { SeenHistory } from "../seen-history.ts";
import { createLeaseCalls } from "./lease.ts";
import { holdByRenewing } from "./renewed-hold.ts";

vi.mock("node:timers/promises", () => ({
  setTimeout: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
}));
beforeEach(() => vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }));
afterEach(() => vi.useRealTimers());

const after = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));
const never = () => new Promise(() => {});
const lease = { epoch: 5n };

/** Holds a 10 s lease until its signal aborts, and reports when the work began and when it was told to stop. */
async function hold(calls, options = {}) {
  const times = {};
  const all = { acquireLease: async () => ({ lease }), releaseLease: async () => ({}), ...calls };
  const client = { closed: new AbortController().signal, history: new SeenHistory() };
  const { withLease } = createLeaseCalls((terms) => holdByRenewing(all, client, terms), "me");
  const held = withLease("job", { ttl: 10_000, ...options }, async ({ signal }) => {
    times.began = performance.now();
    await once(signal, "abort");
    times.stopped = performance.now();
  }).catch((error) => error.reason);
  await vi.advanceTimersByTimeAsync(100_000);
  return { ...times, reason: await held };
}

test("time counts from the first send, not from the answer", async () => {
  expect(await hold({ acquireLease: () => after(2000, { lease }), renewLease: never })).toEqual({
    began: 2000,
    stopped: 9000,
    reason: "LEASE_LOST",
  });
});

test("a slow renewal extends the lease only from when it was sent", async () => {
  const renewLease = vi.fn(never).mockImplementationOnce(() => after(5000, { lease }));
  expect(await hold({ renewLease })).toMatchObject({ stopped: 3000 + 9000 });
});

test("after waiting in line, work starts only once a renewal has succeeded", async () => {
  const renewLease = vi.fn(never).mockImplementationOnce(() => after(50, { lease }));
  const acquireLease = () => after(1000, { lease, waited: true });
  expect(await hold({ acquireLease, renewLease })).toMatchObject({ began: 1050, stopped: 10_000 });
});

test("grace brings the signal forward", async () => {
  expect(await hold({ renewLease: never }, { grace: 4000 })).toMatchObject({ stopped: 5000 });
});

test("a stale epoch stops the work at once", async () => {
  const renewLease = () => Promise.reject(new QuorateError("STALE_EPOCH", "gone"));
  expect(await hold({ renewLease })).toMatchObject({ stopped: 3000, reason: "LEASE_LOST" });
});
