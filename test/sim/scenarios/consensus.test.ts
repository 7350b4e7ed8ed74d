import { Health, Promotion } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { isLed } from "../checks/liveness.ts";
import { play } from "./stage.ts";

const carriesConfiguration = (message) => message.entries?.some((entry) => entry.configuration);

it("takes four promotions at one instant one at a time", () =>
  play({ voters: 1, learners: 4 }, async (stage) => {
    const promote = async (name) => {
      while ((await stage.run("promote", { name })) === "TRANSITION_IN_FLIGHT") await stage.world.sleep(1);
    };
    await Promise.all(["n2", "n3", "n4", "n5"].map(promote));
    expect(stage.voters).toEqual(["n1", "n2", "n3", "n4", "n5"]);
  }));

it.each(["a command", "automatic promotion"])("makes %s wait until a new leader has committed in its term", (way) =>
  play({ voters: 3, learners: 1, policy: { promotion: Promotion.AUTOMATIC, targetVoters: 3 } }, async (stage) => {
    const { world } = stage;
    if (way === "automatic promotion") {
      stage.host("n4").crash();
      await stage.run("policy", { policy: { targetVoters: 4 } });
    }
    stage.drop((message, { sender }) => message.kind === "ack" && sender !== "n4");
    stage.host("n1").crash();
    stage.host("n1").start();
    await stage.eventually(() => world.leader);
    stage.host("n4").start();
    const before = stage.log(stage.leader).configurationIndex;
    if (way === "a command") world.spawn(stage.run("promote", { name: "n4" }));
    await world.sleep(700);
    expect(stage.log(stage.leader).configurationIndex).toBe(before);
    stage.drop();
    await stage.eventually(() => stage.voters.length === 4);
  }),
);

it("falls back to its snapshot's configuration when an uncommitted one is truncated, also after a restart", () =>
  play({ voters: 5, blank: 1, settings: { snapshotLogBytes: 3000, snapshotChunkRows: 1 } }, async (stage) => {
    const n2 = stage.host("n2");
    for (let batch = 0; batch < 6; batch++) await stage.write(60);
    const snapshotIndex = () => n2.replica.raft.state.snapshot.index;
    const before = snapshotIndex();
    stage.drop((message, { receiver }) => carriesConfiguration(message) && receiver !== "n2");
    stage.load.running = false;
    stage.world.spawn(stage.run("add", { name: "n6", address: "host6:7000" }, 25));
    await stage.eventually(() => stage.log("n2").configuration.seats.length === 6, 100, 0.5);
    stage.host("n1").crash();
    stage.separate(["n2"], ["n3", "n4", "n5"]);
    await stage.eventually(() => snapshotIndex() > before && isLed(stage.world));
    expect(stage.log("n2").configuration.seats).toHaveLength(6);
    stage.world.network.heal();
    await stage.eventually(() => stage.log("n2").configuration.seats.length === 5);
    await stage.world.sleep(100);
    n2.crash();
    n2.start();
    await stage.eventually(() => n2.replica);
    expect(stage.log("n2").configuration.seats).toHaveLength(5);
  }));

it("leaves the joint configuration whenever the leader is killed", async () => {
  let inherited = 0;
  for (let afterMs = 0; afterMs < 9; afterMs += 0.5) {
    await play({ voters: 3, learners: 1 }, async (stage) => {
      const promoted = stage.run("promote", { name: "n4" });
      await stage.eventually(() => stage.log("n1").configuration.outgoing.length > 0, 100, 0.1);
      await stage.world.sleep(afterMs);
      stage.host("n1").crash();
      expect(await promoted).toBe("COMMITTED");
      expect(stage.voters).toHaveLength(4);
      expect(
        stage.state.records.slice().filter(({ target, command }) => command === "promote" && target === "n4"),
      ).toHaveLength(1);
      if (stage.world.paths.has("a leader inherited a joint configuration")) inherited++;
    });
  }
  expect(inherited).toBeGreaterThan(0);
});

it("elects a leader with the vote of a member that never heard of its promotion", () =>
  play({ voters: 3, learners: 2 }, async (stage) => {
    stage.drop(
      (message, { receiver }) =>
        receiver === "n4" && (carriesConfiguration(message) || message.previousIndex > stage.log("n4").lastIndex),
    );
    expect(await stage.run("promote", { name: "n4" })).toBe("COMMITTED");
    expect(await stage.run("promote", { name: "n5" })).toBe("COMMITTED");
    await stage.world.sleep(50);
    stage.host("n1").crash();
    stage.host("n2").crash();
    expect(stage.log("n4").configuration.voters).not.toContain("n4");
    await stage.eventually(() => stage.leader);
  }));

it("elects a leader when one of two voters demotes itself and restarts before sending the final entry", () =>
  play({ voters: 2 }, async (stage) => {
    const isFinal = (entry) => entry?.configuration?.voters.length === 1 && entry.configuration.outgoing.length === 0;
    stage.drop((message) => message.entries?.some((entry) => isFinal(entry) && entry.configuration.voters[0] === "n2"));
    const demoted = stage.run("demote", { name: "n1" });
    await stage.eventually(() => isFinal(stage.host("n1").platter.entries.at(-1)), 1000, 1);
    stage.host("n1").crash();
    stage.drop();
    stage.host("n1").start();
    expect(await demoted).toBe("COMMITTED");
    await stage.eventually(() => stage.leader === "n2");
  }));

it("refuses to remove a voter a moment after another has died, and goes on committing", () =>
  play({ voters: 3 }, async (stage) => {
    stage.host("n3").crash(true);
    const askedAt = stage.world.now;
    expect(await stage.run("remove", { name: "n2" })).toBe("QUORUM_AT_RISK");
    expect(stage.world.now - askedAt).toBeLessThan(2000);
    expect(await stage.write()).toBe(true);
  }));

it("refuses to move a needed voter to an address where it does not answer", () =>
  play({ voters: 2 }, async (stage) => {
    expect(await stage.run("update", { name: "n2", address: "nowhere:7000" })).toBe("QUORUM_AT_RISK");
    expect(await stage.write()).toBe(true);
  }));

it("appends nothing for the removal of the only voter", () =>
  play({ voters: 1, learners: 1 }, async (stage) => {
    const { lastIndex } = stage.log("n1");
    expect(await stage.run("remove", { name: "n1" })).toBe("LAST_VOTER");
    expect(await stage.run("demote", { name: "n1", belowTarget: true })).toBe("LAST_VOTER");
    expect(stage.log("n1").lastIndex).toBe(lastIndex);
  }));

it("keeps its leader and term while a cut-off voter is removed, returns, and is added again with a new disk", () =>
  play({ voters: 3 }, async (stage) => {
    const { term } = stage;
    const n3 = stage.host("n3");
    stage.separate(["n3"], ["n1", "n2"]);
    expect(await stage.run("remove", { name: "n3" })).toBe("COMMITTED");
    await stage.world.sleep(5000);
    stage.world.network.heal();
    await stage.eventually(() => n3.replica.identity.retired);
    expect(await stage.add("n3")).toBe("IDENTITY_MISMATCH");
    n3.wipe();
    n3.start();
    expect(await stage.add("n3")).toBe("COMMITTED");
    expect(await stage.run("promote", { name: "n3" })).toBe("COMMITTED");
    expect([stage.leader, stage.term]).toEqual(["n1", term]);
  }));

it("gives a connected majority a lasting leader when the old one reaches only one follower", () =>
  play({ voters: 5 }, async (stage) => {
    stage.separate(["n1"], ["n3", "n4", "n5"]);
    await stage.eventually(() => isLed(stage.world) && stage.leader !== "n1");
    const { leader, term } = stage;
    await stage.world.sleep(20_000);
    expect([stage.leader, stage.term]).toEqual([leader, term]);
    expect(await stage.write()).toBe(true);
  }));

it("replaces a leader whose disk hangs while its heartbeats flow", () =>
  play({ voters: 3 }, async (stage) => {
    stage.host("n1").diskStuckUntil = Number.MAX_SAFE_INTEGER;
    expect(await stage.write()).toBe(true);
    await stage.eventually(() => isLed(stage.world) && stage.leader !== "n1", 4000);
    expect(await stage.write()).toBe(true);
  }));

it("never lets an empty node that replays old configurations campaign as the voter whose name it has", () =>
  play({ voters: 3 }, async (stage) => {
    const asVoter = stage.log("n1").slice(1, stage.log("n1").lastIndex);
    const n3 = stage.host("n3");
    await stage.run("remove", { name: "n3" });
    n3.wipe();
    n3.start();
    await stage.eventually(() => n3.replica);
    // It gets only the part of the log in which its name is a voter's, and then hears nothing.
    stage.drop((message, { receiver }) => {
      if (receiver !== "n3" || message.kind !== "append") return false;
      if (message.entries[0]?.index === 1) message.entries = asVoter;
      return stage.log("n3").lastIndex > 0;
    });
    await stage.add("n3");
    await stage.eventually(() => stage.log("n3").configuration.voters.includes("n3"));
    expect(await stage.world.within(10_000, () => n3.replica.raft.state.role.kind !== "follower")).toBe(false);
  }));

it("leaves untouched a successor that gets the messages for a dead member", () =>
  play({ voters: 3 }, async (stage) => {
    const host = stage.host("n3");
    host.wipe("successor");
    host.start();
    await stage.world.sleep(3000);
    expect([host.replica.raft.state.term, host.platter.entries, host.replica.identity.clusterId]).toEqual([0, [], ""]);
    expect(await stage.member("n3")).toMatchObject({ health: Health.WRONG_IDENTITY });
    stage.host("n2").crash();
    expect(await stage.write()).toBe(false);
  }));

it("elects a successor within two heartbeats of the leader being killed", async () => {
  for (let seed = 1; seed <= 10; seed++) {
    await play({ voters: seed % 2 ? 3 : 5, seed }, async (stage) => {
      stage.load.repeat(5, () => stage.write());
      await stage.world.sleep(50);
      stage.host("n1").crash();
      await stage.eventually(() => isLed(stage.world), 200, 1);
    });
  }
});

it("hands leadership over when the leader is given an address that it does not advertise", () =>
  play({ voters: 3 }, async (stage) => {
    expect(await stage.run("update", { name: "n1", address: "nowhere:7000" })).toBe("COMMITTED");
    await stage.eventually(() => isLed(stage.world) && stage.leader !== "n1", 200);
    await stage.world.sleep(200);
    expect(await stage.member("n1")).toMatchObject({ health: Health.UNREACHABLE });
  }));
