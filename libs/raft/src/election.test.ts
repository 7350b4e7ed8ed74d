import { describe, expect, test } from "vitest";
import { Cluster, electionMs, heartbeatMs } from "./testing/cluster.ts";

const request = { kind: "voteRequest", preVote: false, transfer: false, lastIndex: 9, lastTerm: 2 };

describe("an election", () => {
  test("is a pre-vote, a vote and a first entry", () => {
    const cluster = new Cluster("abc");
    expect(cluster.timeout("a")).toEqual(["a>b t2 pre-vote? last 1/1", "a>c t2 pre-vote? last 1/1"]);
    expect(cluster.deliver("a>b")).toEqual(["b>a t2 pre-vote yes"]);
    expect(cluster.deliver("b>a")).toEqual(["a>b t2 vote? last 1/1", "a>c t2 vote? last 1/1"]);
    expect(cluster.deliver("a>b")).toEqual(["b>a t2 vote yes"]);
    expect(cluster.deliver("b>a")).toEqual([
      "a>b t2 append 2/2 after 1/1, commit 1",
      "a>c t2 append 2/2 after 1/1, commit 1",
    ]);
    expect(cluster.deliver("a>b", "b>a")).toEqual(["b>a t2 accept 2"]);
    expect(cluster.show("a")).toBe("leader t2, log 1/1 2/2, commit 2, voters abc");
  });

  test("needs no wait for a sole voter", () => {
    const cluster = new Cluster("a");
    cluster.on("a", (raft) => raft.tick());
    expect(cluster.show("a")).toBe("leader t2, log 1/1 2/2, commit 2, voters a");
  });

  test("gets one vote a term from each node, also across a restart", () => {
    const cluster = new Cluster("abc");
    expect(cluster.tell("a", "c", { ...request, term: 2 })).toEqual(["c>a t2 vote yes"]);
    cluster.restart("c");
    expect(cluster.tell("b", "c", { ...request, term: 2 })).toEqual(["c>b t2 vote no"]);
    expect(cluster.tell("a", "c", { ...request, term: 2 })).toEqual(["c>a t2 vote yes"]);
  });

  test.each([
    [1, 2, "no"],
    [9, 1, "no"],
    [2, 2, "yes"],
    [1, 3, "yes"],
  ])("by a log that ends at %i/%i gets %s from one that ends at 2/2", (lastIndex, lastTerm, answer) => {
    const cluster = Cluster.led("abc");
    cluster.now += electionMs;
    expect(cluster.tell("b", "c", { ...request, term: 4, lastIndex, lastTerm })).toEqual([`c>b t4 vote ${answer}`]);
  });

  test("is not won by a pre-vote, or by a vote of an earlier term", () => {
    const cluster = new Cluster("abc");
    cluster.timeout("a");
    cluster.deliver("a>b", "b>a");
    cluster.tell("c", "a", { kind: "vote", term: 2, preVote: true, granted: true });
    cluster.tell("c", "a", { kind: "vote", term: 1, preVote: false, granted: true });
    expect(cluster.show("a")).toMatch(/^candidate t2/);
  });
});

describe("a pre-vote", () => {
  test("changes no term and no vote", () => {
    const cluster = new Cluster("abc");
    cluster.timeout("a");
    cluster.deliver("a>b");
    for (const name of "ab") expect(cluster.raft(name).state).toMatchObject({ term: 1, vote: "" });
  });

  test("that is rejected with a higher term makes the candidate adopt it", () => {
    const cluster = new Cluster("abc");
    cluster.tell("c", "b", { ...request, term: 5 });
    cluster.timeout("a");
    expect(cluster.deliver("a>b", "b>a")).toEqual(["b>a t5 pre-vote no"]);
    expect(cluster.show("a")).toMatch(/^follower t5/);
  });

  test("keeps a node that was cut off from disturbing the leader on its return", () => {
    const cluster = Cluster.led("abc");
    cluster.cut("c", "ab");
    cluster.run(5 * electionMs);
    expect(cluster.show("c")).toMatch(/^pre-candidate t2/);
    cluster.heal();
    cluster.run(electionMs);
    expect(cluster.show("a")).toMatch(/^leader t2/);
    expect(cluster.raft("c").leader).toBe("a");
  });
});

describe("a live leader", () => {
  test.each([
    ["its followers", "b"],
    ["the leader itself", "a"],
  ])("makes %s refuse votes and pre-votes, but not a transfer", (_, name) => {
    const cluster = Cluster.led("abc");
    cluster.now += electionMs - 1;
    expect(cluster.tell("c", name, { ...request, term: 3, preVote: true })).toEqual([`${name}>c t2 pre-vote no`]);
    expect(cluster.tell("c", name, { ...request, term: 3 })).toEqual([`${name}>c t2 vote no`]);
    expect(cluster.tell("c", name, { ...request, term: 3, transfer: true })).toEqual([`${name}>c t3 vote yes`]);
  });

  test("protects itself no longer once its connection has closed", () => {
    const cluster = Cluster.led("abc");
    cluster.on("b", (raft) => raft.disconnected("c"));
    expect(cluster.tell("c", "b", { ...request, term: 3, preVote: true })).toEqual(["b>c t2 pre-vote no"]);
    cluster.on("b", (raft) => raft.disconnected("a"));
    expect(cluster.tell("c", "b", { ...request, term: 3, preVote: true })).toEqual(["b>c t3 pre-vote yes"]);
  });

  test("is not deposed by one closed connection", () => {
    const cluster = Cluster.led("abc");
    cluster.cut("a", "b");
    cluster.on("b", (raft) => raft.disconnected("a"));
    expect(cluster.run(3 * electionMs)).toContain("c>b t2 pre-vote no");
    expect(cluster.show("a")).toMatch(/^leader t2/);
  });
});

describe("a leader steps down", () => {
  test("after an election timeout without a quorum, whatever learners say", () => {
    const cluster = Cluster.led("abc", "de");
    cluster.stop("bc");
    cluster.run(electionMs);
    expect(cluster.leaders()).toEqual(["a"]);
    cluster.run(heartbeatMs);
    expect(cluster.show("a")).toMatch(/^follower t2/);
  });

  test("when its disk hangs while its heartbeats flow, and another leads", () => {
    const cluster = Cluster.led("abc");
    cluster.stall("a");
    cluster.propose("a");
    cluster.run(electionMs + heartbeatMs);
    expect(cluster.timeout("a")).toEqual([]);
    expect(cluster.show("a")).toMatch(/^follower t2/);
    cluster.run(2 * electionMs);
    expect(cluster.leaders()).toEqual(["b"]);
  });

  test("when a node of a higher term answers it", () => {
    const cluster = Cluster.led("abc");
    cluster.tell("c", "b", { ...request, term: 3, transfer: true });
    cluster.timeout("a");
    expect(cluster.deliver("a>b", "b>a")).toEqual(["b>a t3 reject 0"]);
    expect(cluster.show("a")).toMatch(/^follower t3/);
  });

  test("when it reaches one follower of four, and the connected majority keeps its successor", () => {
    const cluster = Cluster.led("abcde");
    cluster.cut("a", "cde");
    cluster.run(4 * electionMs);
    const [successor] = cluster.leaders();
    expect("bcde").toContain(successor);
    cluster.run(10 * electionMs);
    expect(cluster.leaders()).toEqual([successor]);
    expect(cluster.show(successor)).toMatch(/^leader t3/);
  });
});

describe("when the leader's connections close", () => {
  test("the followers campaign early, one after another by rank", () => {
    const cluster = Cluster.led("abcde");
    cluster.stop("a");
    for (const name of "bcde") cluster.on(name, (raft) => raft.disconnected("a"));
    expect([..."bcde"].map((name) => cluster.raft(name).state.deadline - cluster.now)).toEqual([0, 25, 50, 75]);
    cluster.run(heartbeatMs);
    expect(cluster.show("b")).toBe("leader t3, log 1/1 2/2 3/3, commit 3, voters abcde");
  });

  test("the next in rank wins in good time if the first lacks an entry", () => {
    const cluster = Cluster.led("abc");
    cluster.propose("a");
    cluster.deliver("a>c");
    cluster.take();
    cluster.stop("a");
    for (const name of "bc") cluster.on(name, (raft) => raft.disconnected("a"));
    cluster.run(heartbeatMs);
    expect(cluster.show("c")).toBe("leader t3, log 1/1 2/2 3/2 4/3, commit 4, voters abc");
  });

  test("two that campaign at the same instant do not split the vote", () => {
    const cluster = Cluster.led("abc");
    cluster.stop("a");
    for (const name of "bc") cluster.on(name, (raft) => raft.disconnected("a"));
    for (const name of "bc") cluster.timeout(name);
    cluster.settle();
    expect(cluster.show("b")).toMatch(/^leader t3/);
  });
});
