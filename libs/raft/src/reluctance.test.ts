import { expect, test } from "vitest";
import { Cluster, electionMs } from "./testing/cluster.ts";

function withReluctant(reluctant) {
  return Object.assign(Cluster.led("abc"), { reluctant });
}

function loseLeader(cluster) {
  cluster.stop("a");
  for (const name of "bc") cluster.on(name, (raft) => raft.disconnected("a"));
  cluster.run(3 * electionMs);
  return cluster.leaders();
}

test("a reluctant voter lets the others stand first when the leader is gone", () => {
  expect([loseLeader(withReluctant("")), loseLeader(withReluctant("b"))]).toEqual([["b"], ["c"]]);
});

test("a reluctant voter wins if only it has the whole log", () => {
  const cluster = withReluctant("b");
  cluster.cut("a", "c");
  cluster.propose("a");
  cluster.settle();
  expect(loseLeader(cluster)).toEqual(["b"]);
});

test("a transfer with no target passes over a reluctant voter, unless no other answers", () => {
  const successors = ["", "c"].map((stopped) => {
    const cluster = withReluctant("b");
    cluster.stop(stopped);
    cluster.on("a", (raft) => raft.transfer());
    cluster.run(electionMs);
    return cluster.leaders();
  });
  expect(successors).toEqual([["c"], ["b"]]);
});
