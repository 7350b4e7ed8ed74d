import { expect, test } from "vitest";
import { Cluster, electionMs, heartbeatMs } from "./testing/cluster.ts";

/** The learner `b` was added at 4/2, and needs the snapshot at 3/2, which does not name it. */
function offered() {
  const cluster = Cluster.led("a");
  cluster.propose("a");
  cluster.machine("a").snapshot(3, 3);
  cluster.startBlank("b");
  cluster.configure("a", "a", "b");
  expect(cluster.settle()).toContain("a>b t2 offer 3/2");
  return { cluster, base: cluster.raft("a").state.snapshot };
}

test("a snapshot holds the configuration as of its index, not a later uncommitted one", () => {
  const cluster = Cluster.led("abc", "d");
  cluster.configure("a", "abcd");
  expect(cluster.raft("a").state.log.baseAt(2)).toMatchObject({ index: 2, term: 2, configuration: { index: 1 } });
});

test("a member installs a snapshot that does not name it, says so once it is durable, and follows the log", () => {
  const { cluster, base } = offered();
  expect(cluster.raft("b").state.wanted).toMatchObject({ from: { name: "a" }, index: 3 });
  cluster.stall("b");
  cluster.on("b", (raft) => expect(raft.restore(base)).toBe(true));
  cluster.timeout("a");
  expect(cluster.deliver("a>b")).toEqual([]);
  expect(cluster.finishWrite("b")).toEqual(["b>a t2 accept 3"]);
  expect(cluster.deliver("b>a")).toEqual(["a>b t2 append 4/2 after 3/2, commit 4"]);
  cluster.deliver("a>b");
  cluster.finishWrite("b");
  cluster.restart("b");
  expect(cluster.show("b")).toBe("follower t2, log ..3/2 4/2, commit 4, voters a");
});

test.each([
  ["below the commit index", 1, 1, 2],
  ["that the log holds", 3, 2, 3],
])("a snapshot %s is acknowledged and not installed", (_, index, term, commit) => {
  const cluster = Cluster.led("abc");
  cluster.propose("a");
  cluster.propose("a");
  cluster.deliver("a>b");
  cluster.machine("b").snapshot(2, 2);
  const offer = { kind: "offer", term: 2, session: 1, round: 0, snapshotIndex: index, snapshotTerm: term, matched: 0 };
  expect(cluster.tell("a", "b", offer)).toEqual([`b>a t2 accept ${index}`]);
  expect(cluster.raft("b").restore(cluster.raft("a").state.log.baseAt(index))).toBe(false);
  expect(cluster.show("b")).toBe(`follower t2, log ..2/2 3/2 4/2, commit ${commit}, voters abc`);
});

test("a snapshot replaces a log that conflicts with it, configuration and all", () => {
  const cluster = Cluster.led("abc");
  cluster.cut("a", "bc");
  cluster.configure("a", "ab");
  cluster.propose("a");
  cluster.elect("b");
  cluster.on("a", (raft) => raft.restore(cluster.raft("b").state.log.baseAt(3)));
  expect(cluster.show("a")).toMatch(/^leader t2/);
  cluster.timeout("a");
  cluster.on("a", (raft) => raft.restore(cluster.raft("b").state.log.baseAt(3)));
  cluster.restart("a");
  expect(cluster.show("a")).toBe("follower t3, log ..3/3, commit 3, voters abc");
});

test("an append that begins before the follower's snapshot is taken from there on", () => {
  const cluster = Cluster.led("ab");
  cluster.propose("a");
  const late = cluster.take("a>b");
  cluster.run(2 * heartbeatMs);
  cluster.machine("b").snapshot(3, 3);
  expect(cluster.arrive(late)).toEqual(["b>a t2 accept 3"]);
});

test("the offer stays the same for a slow member, and the log after it is needed until it catches up", () => {
  const { cluster, base } = offered();
  cluster.propose("a");
  cluster.machine("a").snapshot(5, 3);
  expect(new Set(cluster.run(5 * electionMs))).toEqual(new Set(["a>b t2 offer 3/2", "b>a t2 reject 0"]));
  expect(cluster.raft("a").oldestNeeded).toBe(3);
  cluster.on("b", (raft) => raft.restore(base));
  cluster.run(heartbeatMs);
  expect(cluster.raft("a").oldestNeeded).toBe(5);
});

test("a member that falls silent holds the log back no longer, and is offered the newest snapshot", () => {
  const { cluster } = offered();
  cluster.machine("a").snapshot(4, 3);
  cluster.stop("b");
  cluster.run(3 * electionMs);
  expect(cluster.raft("a").oldestNeeded).toBe(Number.POSITIVE_INFINITY);
  expect(cluster.timeout("a")).toEqual(["a>b t2 offer 4/2"]);
});

test("an offer that compaction has overtaken is replaced", () => {
  const { cluster } = offered();
  cluster.machine("a").snapshot(4, 4);
  expect(cluster.timeout("a")).toEqual(["a>b t2 offer 4/2"]);
});
