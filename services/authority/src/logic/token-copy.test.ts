import { Reason } from "@quorate/api/v1/errors";
import { Conditions, sleep } from "@quorate/runtime/conditions";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { TokenCopy } from "./token-copy.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const pass = (ms) => vi.advanceTimersByTimeAsync(ms);
const show = ({ value, refusal }) => (refusal ? Reason[refusal.reason] : (value?.name ?? "unknown"));
const clock = {
  now: () => Date.now(),
  after(ms, run) {
    const timer = setTimeout(run, ms);
    return () => clearTimeout(timer);
  },
};

/** A token's hash is its name. The leader reads its list as it is asked, and the answer then takes `delayMs`. */
function setUp(...names) {
  const leader = {
    names,
    delayMs: 10,
    asked: 0,
    supports: () => true,
    async call({ value: known }) {
      leader.asked++;
      const version = `has ${leader.names}`;
      const tokens = version === known ? [] : leader.names.map((name) => ({ sha256: name, token: { name } }));
      await sleep(clock, leader.delayMs);
      return { case: "tokens", value: { version, tokens } };
    },
  };
  const conditions = new Conditions(clock);
  const cluster = { ports: { clock }, leader, now: clock.now, until: (...wait) => conditions.until(...wait) };
  const copy = new TokenCopy(cluster);
  const find = (name) => copy.find(name, clock.now() + 30_000).then(show);
  const findWithin = async (ms, name) => (await Promise.all([find(name), pass(ms)]))[0];
  return { cluster, leader, copy, find, findWithin };
}

test("nothing is asked while there are no tokens and no call misses", async () => {
  const { leader, findWithin } = setUp();
  await pass(5000);
  expect(await findWithin(5000, "wrong")).toBe("unknown");
  expect(leader.asked).toBe(1);
});

test("a known token waits for nothing, however long ago it was last used", async () => {
  const { leader, find, findWithin } = setUp("app");
  await findWithin(10_000, "app");
  const { asked } = leader;
  expect([await find("app"), leader.asked]).toEqual(["app", asked]);
});

test("a miss is not judged by a question that was already on its way", async () => {
  const { leader, find, findWithin } = setUp("app");
  void find("app");
  await pass(5);
  leader.names = ["app", "new"];
  expect(await findWithin(100, "new")).toBe("new");
});

test("a flood of wrong tokens costs the leader twenty questions a second", async () => {
  const { leader, find } = setUp("app");
  const answers = [];
  for (let ms = 0; ms < 1000; ms++) {
    answers.push(find(`wrong ${ms}`));
    await pass(1);
  }
  await pass(50);
  expect(new Set(await Promise.all(answers))).toEqual(new Set(["unknown"]));
  expect(leader.asked).toBeLessThanOrEqual(21);
});

test("a confirmation holds for a second from its question, however late the answer, and its lapse is told", async () => {
  const { leader, copy, findWithin } = setUp("app");
  leader.delayMs = 900;
  expect(await findWithin(999, "app")).toBe("app");
  expect(show(copy.peek("app"))).toBe("app");
  const told = [];
  copy.onChange(() => told.push(show(copy.peek("app"))));
  await pass(1);
  expect(told).toEqual(["NO_LEADER"]);
});

test("a revocation is told at the next confirmation, after which an empty copy rests", async () => {
  const { leader, copy, findWithin } = setUp("app");
  await findWithin(100, "app");
  const told = [];
  copy.onChange(() => told.push(show(copy.peek("app"))));
  leader.names = [];
  await pass(5000);
  expect([told, leader.asked]).toEqual([["unknown"], 2]);
});

test("without a leader no token is called unknown, even while the copy is confirmed", async () => {
  const { cluster, leader, findWithin } = setUp("app");
  await findWithin(100, "app");
  cluster.leader = undefined;
  expect([await findWithin(1000, "wrong"), await findWithin(1000, "app")]).toEqual(["NO_LEADER", "NO_LEADER"]);
  cluster.leader = leader;
  expect(await findWithin(1000, "app")).toBe("app");
});

test("a leader of older software is not asked, and has no tokens", async () => {
  const { leader, findWithin } = setUp();
  leader.supports = () => false;
  expect([await findWithin(100, "any"), leader.asked]).toEqual(["unknown", 0]);
});
