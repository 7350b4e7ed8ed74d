import { expect, test } from "vitest";
import { Share } from "./share.ts";

function fill(share, actor, urgent = false) {
  while (!share.check(actor, 1, urgent)) share.add(actor, 1);
  return share.usedBy(actor);
}

test("each greedy actor leaves a fifth of what it found, and every actor has its reserve", () => {
  const share = new Share("things", 1000);
  expect(["a", "b", "c", "d", "e"].map((actor) => fill(share, actor))).toEqual([800, 160, 32, 20, 20]);
});

test("urgent calls have a reserve on top", () => {
  const share = new Share("things", 1000);
  expect([fill(share, "a"), fill(share, "a", true)]).toEqual([800, 820]);
});

test("any number of actors together stay within twice the limit", () => {
  const share = new Share("things", 1000);
  for (let actor = 0; actor < 500; actor++) fill(share, `${actor}`);
  expect(share.used).toBe(2000);
});

test("a refusal names the share and the actor, and what is given back can be taken again", () => {
  const share = new Share("watches", 10);
  fill(share, "app");
  expect(share.check("app")).toMatchObject({
    retryable: true,
    message: expect.stringMatching(/share of watches.*"app" has 8/),
  });
  share.add("app", -8);
  expect(share.check("app", 8)).toBeUndefined();
  expect(share.report()).toMatchObject({ used: 0n, actors: [] });
});
