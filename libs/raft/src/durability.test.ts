import { describe, expect, test } from "vitest";
import { Cluster, heartbeatMs } from "./testing/cluster.ts";

test("a leader sends before its own write is durable, and counts itself only afterwards", () => {
  const cluster = Cluster.led("abc");
  cluster.stall("a");
  expect(cluster.propose("a")).toContain("a>b t2 append 3/2 after 2/2, commit 2");
  cluster.deliver("a>b", "b>a");
  expect(cluster.raft("a").state.commit).toBe(2);
  cluster.finishWrite("a");
  expect(cluster.raft("a").state.commit).toBe(3);
});

test("each acknowledgement waits for its own write, also when a heartbeat asks", () => {
  const cluster = Cluster.led("ab");
  cluster.stall("b");
  cluster.propose("a");
  cluster.timeout("a");
  cluster.propose("a");
  cluster.propose("a");
  expect(cluster.deliver("a>b")).toEqual([]);
  expect(cluster.finishWrite("b")).toEqual(["b>a t2 accept 3", "b>a t2 accept 3"]);
  expect(cluster.finishWrite("b")).toEqual(["b>a t2 accept 4", "b>a t2 accept 5"]);
});

test("a campaign and a vote leave only once they are durable", () => {
  const cluster = new Cluster("ab");
  cluster.stall("a");
  cluster.stall("b");
  cluster.timeout("a");
  expect(cluster.deliver("a>b", "b>a")).toEqual(["b>a t2 pre-vote yes"]);
  expect(cluster.finishWrite("a")).toEqual(["a>b t2 vote? last 1/1"]);
  expect(cluster.deliver("a>b")).toEqual([]);
  expect(cluster.finishWrite("b")).toEqual(["b>a t2 vote yes"]);
  expect(cluster.machine("b").durable.hardState).toMatchObject({ term: 2, vote: "a" });
});

test("a vote in a term that is already durable is written too", () => {
  const cluster = new Cluster("ab");
  cluster.tell("a", "b", { kind: "voteRequest", term: 1, preVote: false, transfer: false, lastIndex: 1, lastTerm: 1 });
  expect(cluster.machine("b").durable.hardState).toMatchObject({ term: 1, vote: "a" });
});

test("a sole voter leads only once its own vote is durable", () => {
  const cluster = new Cluster("a");
  cluster.stall("a");
  cluster.timeout("a");
  expect(cluster.show("a")).toMatch(/^candidate t2/);
  cluster.finishWrite("a");
  expect(cluster.show("a")).toBe("leader t2, log 1/1 2/2, commit 1, voters a");
});

test("a term is written with the first entries of that term", () => {
  const cluster = new Cluster("a", "b");
  cluster.stall("b");
  cluster.timeout("a");
  cluster.deliver("a>b");
  expect(cluster.machine("b").writing).toMatchObject({ hardState: { term: 2 }, entries: [{ index: 2, term: 2 }] });
});

test("a write of entries since replaced does not make their replacements durable", () => {
  const cluster = Cluster.led("abc");
  cluster.cut("a", "bc");
  cluster.stall("a");
  cluster.propose("a");
  cluster.elect("b");
  cluster.heal();
  cluster.tell("b", "a", {
    ...{ kind: "append", term: 3, session: 1, round: 0, previousIndex: 2, previousTerm: 2, commit: 2, matched: 0 },
    entries: [cluster.raft("b").state.log.entryAt(3)],
  });
  expect(cluster.finishWrite("a")).toEqual([]);
  expect(cluster.raft("a").state.pending.durableIndex).toBe(2);
  expect(cluster.finishWrite("a")).toEqual(["a>b t3 accept 3"]);
  cluster.restart("a");
  expect(cluster.show("a")).toBe("follower t3, log 1/1 2/2 3/3, commit 2, voters abc");
});

test("a restart loses what was not durable, and that is no loss of data", () => {
  const cluster = Cluster.led("abc");
  cluster.stall("b");
  cluster.propose("a");
  cluster.settle();
  cluster.restart("b");
  expect(cluster.raft("b").state.log.lastIndex).toBe(2);
  cluster.run(heartbeatMs);
  expect(cluster.raft("b").state).toMatchObject({ commit: 3, lostData: false });
});

test("the answers that wait for a hung disk are bounded, and the follower recovers with the disk", () => {
  const cluster = Cluster.led("abc");
  cluster.stall("b");
  cluster.propose("a");
  for (let reads = 0; reads < 3000; reads++) {
    cluster.on("a", (raft) => raft.beginRound());
    cluster.settle();
  }
  cluster.machine("b").stalled = false;
  expect(cluster.on("b").length).toBe(2048);
  cluster.run(heartbeatMs);
  expect(cluster.raft("a").progressOf("b")).toMatchObject({ match: 3, round: 3000 });
});

describe("a follower whose disk was rolled back", () => {
  test("finds that it lost data, answers nothing, and under a new disk ID no longer campaigns", () => {
    const cluster = Cluster.led("abc");
    const { durable } = cluster.machine("b");
    cluster.propose("a");
    cluster.settle();
    cluster.restart("b", durable);
    cluster.timeout("a");
    expect(cluster.deliver("a>b")).toEqual([]);
    expect(cluster.raft("b").state.lostData).toBe(true);
    cluster.on("b", (raft) => raft.changeDisk("second"));
    expect(cluster.timeout("b")).toEqual([]);
  });

  test("finds it too if the old log is as long but differs", () => {
    const cluster = Cluster.led("abc");
    cluster.propose("a");
    cluster.take();
    const { durable } = cluster.machine("a");
    cluster.restart("a");
    cluster.elect("b");
    cluster.restart("a", durable);
    cluster.timeout("b");
    expect(cluster.deliver("b>a")).toEqual([]);
    expect(cluster.raft("a").state.lostData).toBe(true);
  });

  test("finds it too from the offer of a snapshot", () => {
    const cluster = Cluster.led("abc");
    const offer = { kind: "offer", term: 2, session: 1, round: 0, snapshotIndex: 9, snapshotTerm: 2, matched: 3 };
    expect(cluster.tell("a", "b", offer)).toEqual([]);
    expect(cluster.raft("b").state.lostData).toBe(true);
  });
});
