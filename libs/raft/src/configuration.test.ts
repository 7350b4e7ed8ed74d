import { describe, expect, test } from "vitest";
import { Cluster, electionMs, heartbeatMs } from "./testing/cluster.ts";

describe("a change of voters", () => {
  test("is a joint entry and then a final one, each governing from its append", () => {
    const cluster = Cluster.led("a", "b");
    expect(cluster.configure("a", "ab")).toEqual(["a>b t2 append 3/2 after 2/2, commit 2"]);
    expect(cluster.show("a")).toBe("leader t2, log 1/1 2/2 3/2, commit 2, voters a&ab");
    expect(cluster.deliver("a>b", "b>a")).toEqual(["b>a t2 accept 3", "a>b t2 append 4/2 after 3/2, commit 3"]);
    expect(cluster.show("a")).toBe("leader t2, log 1/1 2/2 3/2 4/2, commit 3, voters ab");
    expect(cluster.deliver("a>b", "b>a")).toEqual(["b>a t2 accept 4", "a>b t2 heartbeat after 4/2, commit 4"]);
    expect(cluster.raft("b").state.log.entryAt(4).data).toEqual(cluster.raft("b").state.log.entryAt(3).data);
  });

  test("waits while any configuration is uncommitted", () => {
    const cluster = Cluster.led("abc");
    cluster.configure("a", "abc", "d");
    expect(() => cluster.configure("a", "ab")).toThrow("one configuration is uncommitted at a time");
    cluster.settle();
    expect(cluster.raft("a").mayConfigure).toBe(true);
  });

  test("of four learners at once goes one by one", () => {
    const cluster = Cluster.led("a", "bcde");
    for (const count of [2, 3, 4, 5]) {
      cluster.configure("a", "abcde".slice(0, count), "abcde".slice(count));
      expect(cluster.raft("a").mayConfigure).toBe(false);
      cluster.settle();
    }
    for (const name of "abcde") expect(cluster.show(name)).toMatch(/10\/2, commit 10, voters abcde$/);
  });

  test("waits until the leader has committed in its own term", () => {
    const cluster = new Cluster("abc");
    cluster.timeout("a");
    cluster.deliver("a>b", "b>a", "a>b", "b>a");
    expect(cluster.raft("a")).toMatchObject({ leading: true, established: false, mayConfigure: false });
    cluster.deliver("a>b", "b>a");
    expect(cluster.raft("a")).toMatchObject({ established: true, mayConfigure: true });
  });

  test("that leaves no voter is never appended", () => {
    const cluster = Cluster.led("a");
    expect(() => cluster.configure("a", "", "a")).toThrow("a configuration has a voter");
    expect(cluster.show("a")).toBe("leader t2, log 1/1 2/2, commit 2, voters a");
  });

  test("commits at once what the smaller quorum already holds", () => {
    const cluster = Cluster.led("ab");
    cluster.configure("a", "a");
    cluster.propose("a");
    cluster.stall("a");
    cluster.arrive(cluster.take("a>b").slice(0, 1));
    cluster.deliver("b>a");
    expect(cluster.show("a")).toBe("leader t2, log 1/1 2/2 3/2 4/2 5/2, commit 4, voters a");
  });

  test.each([
    ["live", () => {}],
    ["after a restart", (cluster) => cluster.restart("b")],
    ["after a snapshot", (cluster) => cluster.machine("b").snapshot(2, 2)],
  ])("that is truncated gives way to the configuration before it: %s", (_, meanwhile) => {
    const cluster = Cluster.led("abcde");
    cluster.cut("ab", "cde");
    cluster.configure("a", "abc");
    cluster.settle();
    cluster.stop("a");
    meanwhile(cluster);
    expect(cluster.show("b")).toMatch(/3\/2, commit 2, voters abcde&abc$/);
    cluster.heal();
    cluster.elect("c");
    expect(cluster.show("b")).toMatch(/2\/2 3\/3, commit 3, voters abcde$/);
    cluster.restart("b");
    expect(cluster.show("b")).toMatch(/2\/2 3\/3, commit \d, voters abcde$/);
  });
});

describe.each([
  ["old", "b", "d"],
  ["new", "d", "b"],
])("a joint configuration with only its %s majority", (_, present, absent) => {
  function joint() {
    const cluster = Cluster.led("abc", "de");
    cluster.configure("a", "ade", "bc");
    cluster.deliver("a>b", "a>d");
    cluster.take();
    cluster.stop(`ce${absent}`);
    return cluster;
  }

  test("commits nothing and confirms no read", () => {
    const cluster = joint();
    cluster.on("a", (raft) => raft.beginRound());
    cluster.settle();
    expect(cluster.raft("a")).toMatchObject({ state: { commit: 2 }, confirmedRound: 0 });
    cluster.restart(absent);
    cluster.run(heartbeatMs);
    expect(cluster.raft("a")).toMatchObject({ state: { commit: 4 }, confirmedRound: 1 });
  });

  test("loses its leader and wins no pre-vote", () => {
    const cluster = joint();
    expect(cluster.run(5 * electionMs)).toContain(`${present}>a t3 pre-vote yes`);
    expect(cluster.show("a")).toMatch(/^pre-candidate t2/);
  });

  test("wins no vote", () => {
    const cluster = joint();
    cluster.tell("a", present, { kind: "takeOver", term: 2, data: new Uint8Array() });
    expect(cluster.settle()).toContain(`a>${present} t3 vote yes`);
    expect(cluster.show(present)).toMatch(/^candidate t3/);
  });
});

describe("a joint configuration is left", () => {
  test.each([1, 2, 3, 4, 5])("once, if the leader dies after %i waves of messages", (waves) => {
    const cluster = Cluster.led("abc", "d");
    cluster.configure("a", "bcd", "a");
    for (let wave = 0; wave < waves; wave++) cluster.arrive(cluster.take());
    cluster.take();
    cluster.stop("a");
    cluster.run(4 * electionMs);
    for (const name of "bcd") {
      const { log, commit } = cluster.raft(name).state;
      expect(cluster.show(name)).toMatch(/voters bcd$/);
      expect(log.slice(2, commit).filter((entry) => entry.configuration)).toHaveLength(2);
    }
  });

  test("by a successor that knew it to be committed, and has compacted it away", () => {
    const cluster = Cluster.led("abc", "d");
    cluster.configure("a", "abcd");
    cluster.deliver("a>b", "a>c", "a>d", "b>a", "c>a");
    cluster.arrive(cluster.take("a>b").map((packet) => ({ ...packet, message: { ...packet.message, entries: [] } })));
    cluster.take();
    cluster.stop("a");
    cluster.machine("b").snapshot(3, 3);
    cluster.restart("b");
    expect(cluster.show("b")).toBe("follower t2, log ..3/2, commit 3, voters abc&abcd");
    cluster.elect("b");
    expect(cluster.show("b")).toBe("leader t3, log ..3/2 4/3 5/3, commit 5, voters abcd");
  });

  test("even while a transfer pauses proposals", () => {
    const cluster = Cluster.led("abc", "d");
    cluster.configure("a", "abcd");
    cluster.on("a", (raft) => raft.transfer("d"));
    cluster.settle();
    expect(cluster.show("d")).toBe("leader t3, log 1/1 2/2 3/2 4/2 5/3, commit 5, voters abcd");
  });
});
