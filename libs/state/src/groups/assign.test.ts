import fc from "fast-check";
import { expect, test } from "vitest";
import { assign } from "./assign.ts";

const names = ["a", "b", "c", "d", "e", "f", "g"];
const someone = fc.constantFrom("", ...names);
const placement = fc.record({ assignee: someone, owner: someone, former: someone });
const placements = (maxLength) => fc.array(placement, { minLength: 1, maxLength, size: "max" });
const workers = (maxLength) => fc.shuffledSubarray(names, { minLength: 1, maxLength });

const counts = (result, among) => among.map((name) => result.filter((each) => each === name).length);
const isEven = (result, among) => Math.max(...counts(result, among)) - Math.min(...counts(result, among)) <= 1;
const moves = (before, result) => result.filter((name, at) => name !== before[at].assignee).length;
const settled = (result) => result.map((name) => ({ assignee: name, owner: name, former: "" }));

function* everyAssignment(length, among) {
  if (length === 0) return yield [];
  for (const rest of everyAssignment(length - 1, among)) for (const name of among) yield [...rest, name];
}

test("every partition goes to a worker, and their counts differ by one at most", () => {
  const property = fc.property(placements(200), workers(7), (before, among) => {
    const result = assign(before, among);
    expect(result.filter((name) => among.includes(name))).toHaveLength(before.length);
    expect(isEven(result, among)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("no even assignment moves fewer partitions, as a search of them all shows", () => {
  const property = fc.property(placements(6), workers(4), (before, among) => {
    const even = [...everyAssignment(before.length, among)].filter((each) => isEven(each, among));
    expect(moves(before, assign(before, among))).toBe(Math.min(...even.map((each) => moves(before, each))));
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});

test("a worker that joins takes only its share, and one that leaves moves only its own", () => {
  const property = fc.property(placements(300), workers(7), (start, [first, ...others]) => {
    fc.pre(others.length > 0);
    const without = settled(assign(start, others));
    const joined = assign(without, [first, ...others]);
    const share = Math.floor(start.length / (others.length + 1));
    expect([moves(without, joined), ...counts(joined, [first])]).toEqual([share, share]);
    expect(moves(settled(joined), assign(settled(joined), others))).toBe(share);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("it is stable, and the order of the workers makes no difference", () => {
  const property = fc.property(placements(100), workers(7), (before, among) => {
    const result = assign(before, among);
    expect(assign(before, among.toReversed())).toEqual(result);
    const after = before.map((each, at) => ({ ...each, assignee: result[at] }));
    expect(assign(after, among)).toEqual(result);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("with no workers, nothing is assigned", () => {
  expect(assign(settled(["a", "b"]), [])).toEqual(["", ""]);
});
