import { expect, test } from "vitest";
import { furthestFirst } from "./index.ts";

const usual = { blank: false, generation: 2n, diverged: false, lastTerm: 5, lastIndex: 50 };

// Each loser is ahead in everything that counts for less.
test.each([
  ["any state beats none", { blank: true, generation: 3n, lastTerm: 9, lastIndex: 99 }, { diverged: true }],
  ["a later generation beats a sound state", { generation: 1n, lastTerm: 9, lastIndex: 99 }, { diverged: true }],
  ["a sound state beats a later term", { diverged: true, lastTerm: 9, lastIndex: 99 }, {}],
  ["a later term beats a longer log", { lastTerm: 4, lastIndex: 99 }, {}],
  ["a longer log decides the rest", { lastIndex: 49 }, {}],
])("%s", (_, losing, winning) => {
  const [loser, winner] = [losing, winning].map((fields) => ({ ...usual, ...fields }));
  expect([furthestFirst(winner, loser), furthestFirst(loser, winner)].map(Math.sign)).toEqual([-1, 1]);
});

test("equal survivors tie", () => {
  expect(furthestFirst(usual, { ...usual })).toBe(0);
});
