import { describe, expect, test } from "vitest";
import { Cluster, electionMs, heartbeatMs } from "./testing/cluster.ts";

describe("a follower", () => {
  test("keeps its later entries when a late, short append arrives", () => {
    const cluster = Cluster.led("abc");
    cluster.propose("a");
    cluster.propose("a");
    const [short, next] = cluster.take("a>b");
    expect(cluster.arrive([short, next, short])).toEqual(["b>a t2 accept 3", "b>a t2 accept 4", "b>a t2 accept 3"]);
    expect(cluster.show("b")).toBe("follower t2, log 1/1 2/2 3/2 4/2, commit 2, voters abc");
  });

  test("commits only what an append verified, and truncates at the conflict", () => {
    const cluster = Cluster.led("abc");
    cluster.cut("a", "bc");
    for (let count = 0; count < 3; count++) cluster.propose("a");
    cluster.elect("b");
    cluster.heal();
    expect(cluster.timeout("b")).toContain("b>a t3 heartbeat after 3/3, commit 3");
    expect(cluster.deliver("b>a", "a>b", "b>a")).toEqual([
      "a>b t3 reject 3",
      "b>a t3 heartbeat after 2/2, commit 3",
      "a>b t3 accept 2",
    ]);
    expect(cluster.show("a")).toBe("follower t3, log 1/1 2/2 3/2 4/2 5/2, commit 2, voters abc");
    cluster.settle();
    expect(cluster.show("a")).toBe("follower t3, log 1/1 2/2 3/3, commit 3, voters abc");
  });
});

describe("a leader", () => {
  test("commits an older term's entry only with one of its own", () => {
    const cluster = Cluster.led("abc");
    cluster.propose("a", 300_000);
    cluster.take();
    cluster.restart("a");
    cluster.timeout("a");
    cluster.deliver("a>b", "b>a", "a>b", "b>a", "a>b", "b>a", "a>b", "b>a");
    const [older, own] = cluster.take("a>b");
    expect([...cluster.arrive([older]), ...cluster.deliver("b>a")]).toEqual(["b>a t3 accept 3"]);
    expect(cluster.show("a")).toBe("leader t3, log 1/1 2/2 3/2 4/3, commit 2, voters abc");
    cluster.arrive([own]);
    cluster.deliver("b>a");
    expect(cluster.raft("a").state.commit).toBe(4);
  });

  test("ignores an acknowledgement from its own earlier term", () => {
    const cluster = Cluster.led("abc");
    cluster.stall("a");
    cluster.propose("a");
    cluster.deliver("a>b");
    const late = cluster.take("b>a");
    cluster.take();
    cluster.restart("a");
    cluster.timeout("a");
    cluster.deliver("a>c", "c>a", "a>c", "c>a");
    cluster.arrive(late);
    expect(cluster.show("a")).toBe("leader t3, log 1/1 2/2 3/3, commit 2, voters abc");
  });

  test("batches what was proposed together, and sends more without waiting", () => {
    const cluster = Cluster.led("ab");
    const two = (raft) => [raft.propose(new Uint8Array()), raft.propose(new Uint8Array())];
    expect(cluster.on("a", two)).toEqual(["a>b t2 append 3/2 4/2 after 2/2, commit 2"]);
    expect(cluster.propose("a")).toEqual(["a>b t2 append 5/2 after 4/2, commit 2"]);
  });

  test.each([
    ["appends", 1, 64],
    ["bytes", 1 << 19, 4],
  ])("bounds the %s in flight, and recovers their loss by a heartbeat", (_, bytes, window) => {
    const cluster = Cluster.led("ab");
    for (let count = 0; count < window + 5; count++) cluster.propose("a", bytes);
    expect(cluster.take()).toHaveLength(window);
    cluster.run(heartbeatMs);
    expect(cluster.raft("a").state.commit).toBe(window + 7);
  });

  test("finds a member caught up under steady writes, but not one that takes too long over a lap", () => {
    const cluster = Cluster.led("a", "b");
    const lap = (ms) => {
      const sent = cluster.take("a>b");
      cluster.propose("a");
      cluster.now += ms;
      cluster.arrive(sent);
      cluster.deliver("b>a");
      return cluster.raft("a").progressOf("b").caughtUpAt === cluster.now;
    };
    cluster.propose("a");
    expect([lap(10), lap(electionMs), lap(electionMs + 1), lap(10)]).toEqual([true, true, false, true]);
  });

  test("finds a member whose link has closed caught up only once it answers again", () => {
    const cluster = Cluster.led("abc");
    const progressOf = (name) => cluster.raft("a").progressOf(name);
    const caughtUp = () => ["b", "c"].filter((name) => progressOf(name).isCaughtUp(cluster.now, electionMs));
    cluster.raft("a").lostTouch(progressOf("b").seat.address);
    expect(caughtUp()).toEqual(["c"]);
    cluster.run(heartbeatMs);
    expect(caughtUp()).toEqual(["b", "c"]);
  });
});

describe("a round", () => {
  test("is confirmed only by answers to messages sent after it was asked for", () => {
    const cluster = Cluster.led("abc", "d");
    cluster.timeout("a");
    const earlier = cluster.take();
    const round = cluster.raft("a").beginRound();
    cluster.on("a");
    cluster.arrive(earlier);
    cluster.deliver("b>a", "c>a", "a>d", "d>a");
    expect(cluster.raft("a").confirmedRound).toBeLessThan(round);
    cluster.deliver("a>b", "b>a");
    expect(cluster.raft("a").confirmedRound).toBe(round);
  });

  test("is shared by the reads that arrive before it is sent, and by no later one", () => {
    const cluster = Cluster.led("ab");
    const raft = cluster.raft("a");
    expect([raft.beginRound(), raft.beginRound()]).toEqual([1, 1]);
    expect(cluster.on("a")).toEqual(["a>b t2 heartbeat after 2/2, commit 2"]);
    expect(raft.beginRound()).toBe(2);
  });

  test("is never confirmed to a leader that was replaced", () => {
    const cluster = Cluster.led("abc");
    cluster.cut("a", "bc");
    cluster.elect("b");
    cluster.heal();
    cluster.on("a", (raft) => raft.beginRound());
    expect(cluster.raft("a").confirmedRound).toBe(0);
    cluster.settle();
    expect(cluster.raft("a").leading).toBe(false);
  });

  test("shows that a dead voter would be needed, while the others go on committing", () => {
    const cluster = Cluster.led("abc");
    cluster.stop("c");
    cluster.on("a", (raft) => raft.beginRound());
    cluster.propose("a");
    cluster.settle();
    expect([..."bc"].map((name) => cluster.raft("a").progressOf(name).round)).toEqual([1, 0]);
    expect(cluster.raft("a").state.commit).toBe(3);
  });
});
