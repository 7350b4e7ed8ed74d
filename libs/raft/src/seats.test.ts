import { describe, expect, test } from "vitest";
import { Cluster, electionMs } from "./testing/cluster.ts";

describe("a learner", () => {
  test("neither campaigns nor is asked, and its vote does not count", () => {
    const cluster = new Cluster("ab", "c");
    expect(cluster.timeout("c")).toEqual([]);
    expect(cluster.timeout("a")).toEqual(["a>b t2 pre-vote? last 1/1"]);
    expect(cluster.tell("c", "a", { kind: "vote", term: 2, preVote: true, granted: true })).toEqual([]);
  });

  test("neither makes a commit nor delays one", () => {
    const cluster = Cluster.led("abc", "de");
    cluster.propose("a");
    cluster.deliver("a>d", "d>a");
    expect(cluster.raft("a").state.commit).toBe(2);
    cluster.deliver("a>b", "b>a");
    expect(cluster.raft("a").state.commit).toBe(3);
  });

  test("is sent nothing until its disk is recorded", () => {
    const cluster = Cluster.led("a");
    expect(cluster.configure("a", "a", "b")).toEqual([]);
    cluster.startBlank("b");
    cluster.configure("a", "a", "b");
    cluster.run(electionMs);
    expect(cluster.show("b")).toBe("follower t2, log 1/1 2/2 3/2 4/2, commit 4, voters a");
  });

  test("that missed its promotion still votes", () => {
    const cluster = Cluster.led("abc", "de");
    cluster.cut("d", "a");
    cluster.configure("a", "abcde");
    cluster.settle();
    cluster.stop("ab");
    expect(cluster.show("d")).toMatch(/voters abc$/);
    cluster.elect("c");
    expect(cluster.show("c")).toBe("leader t3, log 1/1 2/2 3/2 4/2 5/3, commit 5, voters abcde");
  });
});

describe.each([
  ["removes", ""],
  ["demotes", "a"],
])("a leader that %s itself", (_, learners) => {
  test("leads until the final entry commits without it, and then hands over", () => {
    const cluster = Cluster.led("abc");
    cluster.configure("a", "bc", learners);
    cluster.deliver("a>b", "a>c", "b>a", "c>a", "a>b", "b>a");
    expect(cluster.show("a")).toBe("leader t2, log 1/1 2/2 3/2 4/2, commit 3, voters bc");
    expect(cluster.raft("a").mayPropose).toBe(true);
    expect(cluster.settle()).toContain("a>b t2 take over");
    expect(cluster.leaders()).toEqual(["b"]);
    expect(cluster.timeout("a")).toEqual([]);
  });

  test("steps down even if no successor answers", () => {
    const cluster = Cluster.led("ab");
    cluster.configure("a", "b", learners);
    cluster.deliver("a>b", "b>a", "a>b", "b>a");
    cluster.now += electionMs;
    cluster.on("a");
    expect(cluster.show("a")).toBe("follower t2, log 1/1 2/2 3/2 4/2, commit 4, voters b");
  });

  test("and restarts with the only copy of the final entry is elected to finish", () => {
    const cluster = Cluster.led("ab");
    cluster.configure("a", "b", learners);
    cluster.deliver("a>b", "b>a");
    cluster.take();
    cluster.restart("a");
    cluster.timeout("b");
    expect(cluster.settle()).toEqual(["a>b t2 pre-vote no"]);
    expect(cluster.timeout("a")).toEqual(["a>b t3 pre-vote? last 4/2"]);
    cluster.settle();
    expect(cluster.show("b")).toBe("leader t4, log 1/1 2/2 3/2 4/2 5/3 6/4, commit 6, voters b");
  });
});

describe("a new disk under an old name", () => {
  test("never campaigns as the voter that old entries name", () => {
    const cluster = Cluster.led("abc");
    cluster.propose("a", 300_000);
    cluster.configure("a", "ab");
    cluster.settle();
    cluster.startBlank("c", "second");
    cluster.configure("a", "ab", "c");
    cluster.deliver("a>c", "c>a", "a>c", "c>a");
    cluster.arrive(cluster.take("a>c").slice(0, 1));
    expect(cluster.show("c")).toBe("follower t2, log 1/1 2/2 3/2, commit 3, voters abc");
    expect(cluster.timeout("c")).toEqual([]);
  });

  test("has no vote and acknowledges nothing for the old one", () => {
    const cluster = new Cluster("abc");
    const fromNewDisk = (packet) => ({ ...packet, from: { name: "b", disk: "second" } });
    cluster.timeout("a");
    cluster.deliver("a>b");
    expect(cluster.arrive(cluster.take("b>a").map(fromNewDisk))).toEqual([]);
    cluster.settle();
    cluster.propose("a");
    cluster.deliver("a>b");
    cluster.arrive(cluster.take("b>a").map(fromNewDisk));
    expect(cluster.show("a")).toBe("leader t2, log 1/1 2/2 3/2, commit 2, voters abc");
  });

  test("joins after a cut-off voter was removed and came back, and the leader and term stay", () => {
    const cluster = Cluster.led("abc");
    cluster.cut("c", "ab");
    cluster.configure("a", "ab");
    cluster.run(3 * electionMs);
    cluster.heal();
    expect(cluster.run(3 * electionMs)).toContain("a>c t2 pre-vote no");
    cluster.startBlank("c", "second");
    cluster.configure("a", "ab", "c");
    cluster.settle();
    cluster.configure("a", "abc");
    cluster.run(3 * electionMs);
    expect(cluster.leaders()).toEqual(["a"]);
    expect(cluster.show("c")).toBe("follower t2, log 1/1 2/2 3/2 4/2 5/2 6/2 7/2, commit 7, voters abc");
  });

  test("starts with no progress when it takes the seat directly", () => {
    const cluster = Cluster.led("a", "b");
    cluster.startBlank("b", "second");
    cluster.configure("a", "a", "b");
    expect(cluster.raft("a").progressOf("b")).toMatchObject({ match: 0, answered: false });
  });
});

test("a member that is removed and added again starts anew, and its old replies are ignored", () => {
  const cluster = Cluster.led("a", "b");
  cluster.propose("a");
  cluster.deliver("a>b");
  const late = cluster.take("b>a");
  cluster.configure("a", "a");
  cluster.configure("a", "a", "b");
  cluster.arrive(late);
  expect(cluster.raft("a").progressOf("b")).toMatchObject({ match: 0, answered: false });
});
