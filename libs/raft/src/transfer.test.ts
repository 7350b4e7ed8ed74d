import { expect, test } from "vitest";
import { Cluster, electionMs, heartbeatMs } from "./testing/cluster.ts";

test("a transfer pauses proposals, skips the pre-vote, and carries data to the successor's first entry", () => {
  const cluster = Cluster.led("abc");
  const data = new Uint8Array([1, 2, 3]);
  cluster.on("a", (raft) => raft.transfer("b", data));
  expect(cluster.raft("a")).toMatchObject({ mayPropose: false, mayConfigure: false });
  expect(cluster.deliver("a>b", "b>a")).toEqual(["b>a t2 accept 2", "a>b t2 take over"]);
  expect(cluster.deliver("a>b")).toEqual(["b>a t3 transfer vote? last 2/2", "b>c t3 transfer vote? last 2/2"]);
  cluster.settle();
  expect(cluster.leaders()).toEqual(["b"]);
  expect(cluster.raft("c").state.log.entryAt(3)).toMatchObject({ term: 3, data });
});

test("a target that missed its promotion is caught up before it is told", () => {
  const cluster = Cluster.led("abc", "d");
  cluster.cut("a", "d");
  cluster.configure("a", "abcd");
  cluster.settle();
  cluster.heal();
  cluster.on("a", (raft) => raft.transfer("d"));
  expect(cluster.deliver("a>d", "d>a", "a>d", "d>a", "a>d", "d>a")).toEqual([
    "d>a t2 reject 4",
    "a>d t2 heartbeat after 2/2, commit 4",
    "d>a t2 accept 2",
    "a>d t2 append 3/2 4/2 after 2/2, commit 4",
    "d>a t2 accept 4",
    "a>d t2 take over",
  ]);
});

test("a transfer waits until the whole log is committed", () => {
  const cluster = Cluster.led("abcde");
  cluster.propose("a");
  cluster.on("a", (raft) => raft.transfer("b"));
  expect(cluster.deliver("a>b", "b>a")).not.toContain("a>b t2 take over");
  expect(cluster.deliver("a>c", "c>a")).toContain("a>b t2 take over");
});

test("a transfer to a dead voter gives up after a timeout, untold", () => {
  const cluster = Cluster.led("abc");
  cluster.stop("b");
  const transfer = cluster.raft("a").transfer("b");
  cluster.run(electionMs - heartbeatMs);
  expect(cluster.raft("a").mayPropose).toBe(false);
  cluster.run(heartbeatMs);
  expect(cluster.raft("a").mayPropose).toBe(true);
  expect(transfer.told).toBe(false);
});

test("a transfer with no target picks a voter that answers", () => {
  const cluster = Cluster.led("abc", "d");
  cluster.stop("b");
  cluster.on("a", (raft) => raft.transfer());
  cluster.settle();
  expect(cluster.leaders()).toEqual(["c"]);
});

test("a lost order to take over is repeated with the next heartbeat", () => {
  const cluster = Cluster.led("abc");
  cluster.on("a", (raft) => raft.transfer("b"));
  cluster.deliver("a>b", "b>a");
  cluster.take();
  expect(cluster.timeout("a")).toContain("a>b t2 take over");
});

test("an order to take over means nothing to a learner, or in a later term", () => {
  const cluster = Cluster.led("ab", "c");
  const order = { kind: "takeOver", data: new Uint8Array() };
  expect(cluster.tell("a", "c", { ...order, term: 2 })).toEqual([]);
  expect(cluster.tell("a", "b", { ...order, term: 1 })).toEqual([]);
});

test.each([
  ["b", "c"],
  ["c", "b"],
  ["bc", "b"],
])("a transfer with no target, while %s replay the log, goes to %s", (replaying, successor) => {
  const cluster = Cluster.led("abc");
  const exchange = () => {
    cluster.deliver("a>b", "a>c");
    const flagged = (packet) => ({
      ...packet,
      message: { ...packet.message, replaying: replaying.includes(packet.from.name) },
    });
    cluster.arrive(cluster.take("b>a", "c>a").map(flagged));
  };
  for (let waited = 0; waited <= electionMs; waited += heartbeatMs) {
    cluster.timeout("a");
    exchange();
  }
  cluster.on("a", (raft) => raft.transfer());
  exchange();
  cluster.settle();
  expect(cluster.leaders()).toEqual([successor]);
});
