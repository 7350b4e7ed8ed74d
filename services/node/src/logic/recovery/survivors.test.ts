import { expect, test } from "vitest";
import { furthest, whyWait } from "./survivors.ts";

function survivor(name, { recovery, ...identity } = {}) {
  const rebuilt =
    recovery === null ? undefined : { digest: "file", blank: false, lastTerm: 1n, lastIndex: 1n, ...recovery };
  return { peer: { name }, identity: { name, clusterId: "ours", generation: 0n, ...identity, recovery: rebuilt } };
}

const blank = (name) => survivor(name, { clusterId: "", recovery: { blank: true, lastIndex: 9n } });

test("the furthest survivor is chosen by generation, then last term, then last index, and is never blank", () => {
  const ranked = [
    survivor("a", { generation: 5n }),
    survivor("b", { recovery: { lastTerm: 3n } }),
    survivor("c", { recovery: { lastTerm: 2n, lastIndex: 8n } }),
    survivor("d", { recovery: { lastTerm: 2n, lastIndex: 7n } }),
  ];
  const winners = [0, 1, 2, 3, 4].map((from) => furthest([blank("e"), ...ranked.slice(from).reverse()])?.peer.name);
  expect(winners).toEqual(["a", "b", "c", "d", undefined]);
});

test.each([
  [[blank("a"), blank("b")], /^every listed node is blank/],
  [[survivor("a"), survivor("b", { clusterId: "theirs" })], /^b and the other .* different clusters/],
  [[survivor("a"), survivor("b", { name: "x" })], /another name answers at the address of b/],
  [[survivor("a"), survivor("b", { recovery: null })], /^waiting for b, running without the peers file/],
])("no generation is founded, and the cause is named (%#)", (survivors, cause) => {
  expect(whyWait(survivors, "file", 0n)).toMatch(cause);
});

test("one survivor among blank nodes is enough to found a generation", () => {
  expect(whyWait([blank("a"), survivor("b")], "file", 0n)).toBeUndefined();
});
