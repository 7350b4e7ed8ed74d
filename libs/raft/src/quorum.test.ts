import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { isQuorum, quorumValue, tally } from "./quorum.ts";

const folder = new URL("../../../../shared/oracles/etcd-raft-quorum/", import.meta.url);

/** A case is a command line, `----`, and a result whose last line is the answer. */
function readCases(file) {
  const text = readFileSync(new URL(file, folder), "utf8");
  const cases = [...text.matchAll(/^((?:vote|committed).*)\n----\n((?:.+\n?)+)/gm)].map(([, command, result]) => {
    const list = (name) => new RegExp(`\\b${name}=\\((.*?)\\)`).exec(command)?.[1].split(/, */) ?? [];
    const sets = { voters: list("cfg"), outgoing: list("cfgj") };
    const names = [...new Set([...sets.voters, ...sets.outgoing])];
    const values = [...list("idx"), ...list("votes")];
    const known = new Map(names.map((name, at) => [name, values[at]]).filter(([, value]) => value !== "_"));
    return { command, sets, known, answer: result.trim().split("\n").at(-1) };
  });
  expect(cases).toHaveLength(text.match(/^----$/gm).length);
  // That an empty set agrees to everything is a convention of etcd's.
  return cases.filter(({ sets }) => sets.voters.length > 0);
}

describe.skipIf(!existsSync(folder))("the cases of etcd-io/raft (skipped where they are absent)", () => {
  test("commit indexes agree", () => {
    for (const { command, sets, known, answer } of readCases("majority_commit.txt")) {
      const index = quorumValue(sets, (name) => Number(known.get(name) ?? 0));
      expect(String(index), command).toBe(answer);
    }
  });

  test.each(["majority_vote.txt", "joint_vote.txt"])("the tallies of %s agree", (file) => {
    for (const { command, sets, known, answer } of readCases(file)) {
      const result = tally(sets, (name) => (known.has(name) ? known.get(name) === "y" : undefined));
      expect(`vote${result}`, command).toBe(answer.toLowerCase());
    }
  });
});

test("a joint quorum has reached the lower of what its two majorities have", () => {
  const match = { a: 9, b: 8, c: 1, d: 5, e: 2 };
  expect(quorumValue({ voters: [..."abc"], outgoing: [..."cde"] }, (name) => match[name])).toBe(2);
  expect(quorumValue({ voters: [..."cde"], outgoing: [..."abc"] }, (name) => match[name])).toBe(2);
});

test("no voters are no quorum", () => {
  expect(isQuorum({ voters: [], outgoing: [] }, () => true)).toBe(false);
});
