import { expect, test } from "vitest";
import { findDivergence, judgeDigests } from "./index.ts";

/** `5x 7y` is the digest x at index 5, and y at 7. */
const digestsOf = (text) => text.split(" ").map(([index, digest]) => ({ index: BigInt(index), digest }));

function judge(reports, { voters = "abc", outgoing = "", overdueThrough = 0n } = {}) {
  const byName = new Map(Object.entries(reports).map(([name, text]) => [name, digestsOf(text)]));
  return judgeDigests({ seats: [], voters: [...voters], outgoing: [...outgoing] }, byName, overdueThrough);
}

test.each([
  ["nobody has reported", {}, {}, ""],
  ["a sole voter agrees with itself", { a: "5x" }, { voters: "a" }, "5x"],
  ["a majority outvotes the first voter", { a: "5y", b: "5x", c: "5x" }, {}, "5x"],
  ["the newest agreement comes first", { a: "5x 7y", b: "5x 7y 9z" }, {}, "7y 5x"],
  ["one report is no majority and no dispute", { a: "5x" }, { overdueThrough: 5n }, ""],
  ["equal digests at different indexes are no agreement", { a: "5x", b: "7x" }, {}, ""],
  ["learners make no majority", { a: "5x", d: "5x", e: "5x" }, {}, ""],
  ["a learner starts no dispute", { a: "5x", d: "5y" }, { overdueThrough: 5n }, ""],
  ["three voters all differ", { a: "5x", b: "5y", c: "5z" }, {}, "disputed"],
  ["four voters split evenly", { a: "5x", b: "5x", c: "5y", d: "5y" }, { voters: "abcd" }, "disputed"],
  ["a split waits for a voter that may be at work", { a: "5x", b: "5y" }, { overdueThrough: 4n }, ""],
  ["a split is a dispute once that voter is overdue", { a: "5x", b: "5y" }, { overdueThrough: 5n }, "disputed"],
  ["an earlier agreement does not hide a dispute", { a: "5x 7x", b: "5x 7y" }, { voters: "ab" }, "5x disputed"],
  ["a later agreement ends a dispute", { a: "5x 7x", b: "5y 7x" }, { voters: "ab" }, "7x"],
  ["a transition needs the old majority too", { a: "5x", d: "5x" }, { voters: "abd", outgoing: "abc" }, ""],
  ["a transition has both majorities", { a: "5x", c: "5x", d: "5x" }, { voters: "abd", outgoing: "abc" }, "5x"],
])("%s", (_, reports, options, expected) => {
  const { agreed, disputed } = judge(reports, options);
  const words = [...agreed.map(({ index, digest }) => `${index}${digest}`), ...(disputed ? ["disputed"] : [])];
  expect(words.join(" ")).toBe(expected);
});

test("a member has diverged only where it differs from a majority at the same index", () => {
  const agreement = judge({ a: "5x 7y 9p", b: "5x 7y 9q" }, { voters: "ab" });
  const found = ["5x 7y", "6z 9z", "5z", "5z 7z"].map((own) => findDivergence(agreement, digestsOf(own)));
  expect(found).toEqual([undefined, undefined, 5n, 7n]);
});
