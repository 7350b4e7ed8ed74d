import { setImmediate as nextTurn } from "node:timers/promises";
import { Reason } from "@quorate/api/v1/errors";
import { clock } from "@quorate/runtime";
import { expect, test } from "vitest";
import { FairQueue } from "./fair-queue.ts";

function setUp() {
  const queue = new FairQueue(clock);
  const sent = [];
  const answers = [];
  const run = (actor, { lane = "commands", timeoutMs = 60_000 } = {}) =>
    queue.run(lane, 1024, { actor, deadline: clock.now() + timeoutMs }, () => {
      sent.push(actor);
      return new Promise((resolve) => answers.push(resolve));
    });
  const answerAll = async () => {
    for (await nextTurn(); answers.length > 0; await nextTurn()) answers.shift()("answer");
  };
  return { queue, sent, run, answerAll };
}

test("an actor with a backlog takes turns with one that comes later, and all room is given back", async () => {
  const { queue, sent, run, answerAll } = setUp();
  const calls = [...Array(50).fill("greedy"), "modest", "modest"].map((actor) => run(actor));
  await answerAll();
  expect(sent.slice(8, 13)).toEqual(["greedy", "modest", "greedy", "modest", "greedy"]);
  expect(new Set(await Promise.all(calls))).toEqual(new Set(["answer"]));
  expect(queue.share.used).toBe(0);
});

test("past its share an actor is refused at once, and its renewals still go straight through", async () => {
  const { sent, run, answerAll } = setUp();
  const calls = Array.from({ length: 200 }, () => run("greedy"));
  expect((await calls.at(-1)).value.message).toContain("share of queued commands");
  const before = sent.length;
  void run("greedy", { lane: "renewals" });
  expect(sent).toHaveLength(before + 1);
  await answerAll();
});

test("a call whose time runs out in the queue is never sent", async () => {
  const { sent, run, answerAll } = setUp();
  for (let count = 0; count < 8; count++) void run("first");
  expect((await run("late", { timeoutMs: 1 })).value.reason).toBe(Reason.OVERLOADED);
  await answerAll();
  expect(sent).not.toContain("late");
});
