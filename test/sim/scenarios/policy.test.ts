import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { Health, Promotion } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { command } from "../load/commands.ts";
import { play } from "./stage.ts";

const healing = (targetVoters) => ({
  promotion: Promotion.AUTOMATIC,
  targetVoters,
  replaceFailedAfter: durationFromMs(10_000),
});
const inJoint = (stage, name) => stage.log(name).configuration.outgoing.length > 0;
/** Heartbeats are still answered, so the leader stays, but it hears of no entry from its joint one on. */
const stallJointEntries = (stage) =>
  stage.drop(
    (message) => message.kind === "ack" && inJoint(stage, "n1") && message.index >= stage.log("n1").configurationIndex,
  );

it("never shrinks the roster while voters stop one by one with no spare, and stops writing at two of five", () =>
  play({ voters: 5, policy: healing(5) }, async (stage) => {
    const writes = [];
    for (const name of ["n5", "n4", "n3", "n2", "n1"]) {
      stage.host(name).crash();
      await stage.world.sleep(15_000);
      writes.push(await stage.write());
    }
    expect(writes).toEqual([true, true, false, false, false]);
    expect(stage.voters).toHaveLength(5);
  }));

it("swaps a voter that has been silent for the threshold, and not before", () =>
  play({ voters: 3, learners: 1, policy: healing(3) }, async (stage) => {
    stage.host("n2").crash();
    await stage.world.sleep(9500);
    expect(stage.voters).toEqual(["n1", "n2", "n3"]);
    await stage.eventually(() => stage.voters.includes("n4"), 1000);
    stage.host("n2").start();
    await stage.run("policy", { policy: { targetVoters: 4 } });
    await stage.world.sleep(3000);
    expect(await stage.member("n2")).toMatchObject({ held: true, health: Health.HEALTHY });
    expect(stage.voters).toEqual(["n1", "n3", "n4"]);
  }));

it("lets a partitioned minority change nothing, although it has the leader and the spares", () =>
  play({ voters: 3, learners: 2, policy: healing(3) }, async (stage) => {
    const { configurationIndex } = stage.log("n1");
    stage.separate(["n1", "n4", "n5"], ["n2", "n3"]);
    await stage.world.sleep(30_000);
    expect(stage.log("n1").configurationIndex).toBe(configurationIndex);
    expect(stage.voters).toEqual(["n1", "n2", "n3"]);
  }));

it("counts progress on a snapshot as contact, however long it takes", () =>
  play({ voters: 3, learners: 1, settings: { snapshotLogBytes: 8000, snapshotChunkRows: 1 } }, async (stage) => {
    const n3 = stage.host("n3");
    n3.crash();
    await stage.write(100);
    while (stage.log("n1").start.index <= n3.platter.last.index) await stage.write(0).then(() => stage.world.sleep(10));
    n3.diskMs = 150;
    n3.start();
    await stage.world.sleep(3000);
    await stage.run("policy", { policy: healing(3) });
    await stage.world.sleep(12_000);
    expect(await stage.member("n3")).toMatchObject({ health: Health.CATCHING_UP, problem: "receiving a snapshot" });
    expect(stage.voters).toEqual(["n1", "n2", "n3"]);
  }));

it("promotes under steady writes only the learner that is connected, caught up and not held", () =>
  play({ voters: 1, learners: 4 }, async (stage) => {
    await stage.run("update", { name: "n2", hold: true });
    stage.host("n3").crash();
    stage.drop((message, { receiver }) => receiver === "n4" && message.entries?.length > 0);
    stage.host("n5").diskMs = 20;
    stage.load.repeat(15, () => stage.write());
    await stage.world.sleep(2500);
    await stage.run("policy", { policy: { promotion: Promotion.AUTOMATIC, targetVoters: 5 } });
    await stage.world.sleep(2000);
    expect(stage.voters).toEqual(["n1", "n5"]);
    const why = async (name) => (await stage.member(name)).notPromotedBecause;
    expect([await why("n2"), await why("n3"), await why("n4")]).toEqual([
      expect.stringMatching(/^held/),
      expect.stringMatching(/^link down/),
      expect.stringMatching(/^[\d,]+ entries behind/),
    ]);
  }));

it("refuses another transition while one is in flight, joins an identical one, and still admits a learner", () =>
  play({ voters: 3, learners: 2, blank: 1 }, async (stage) => {
    stallJointEntries(stage);
    const first = stage.run("promote", { name: "n4" });
    await stage.eventually(() => inJoint(stage, "n1"), 1000, 1);
    const [identical, admitted] = [stage.run("promote", { name: "n4" }), stage.add("n6")];
    expect(await stage.run("promote", { name: "n5" })).toBe("TRANSITION_IN_FLIGHT");
    expect(await stage.run("demote", { name: "n2" })).toBe("TRANSITION_IN_FLIGHT");
    await stage.world.sleep(300);
    stage.drop();
    expect(await Promise.all([first, identical, admitted])).toEqual(["COMMITTED", "NO_CHANGE", "COMMITTED"]);
  }));

it("finishes a promotion across a change of leader once, although the new leader never hears from the learner", () =>
  play({ voters: 5, learners: 1 }, async (stage) => {
    stallJointEntries(stage);
    const promoted = stage.run("promote", { name: "n6" });
    await stage.eventually(() => ["n2", "n3", "n4", "n5"].every((name) => inJoint(stage, name)), 1000, 1);
    stage.drop();
    stage.host("n6").crash();
    stage.host("n1").crash();
    expect(await promoted).toBe("COMMITTED");
    const joint = stage.load.referee.ledger.entries.filter((entry) => entry.configuration?.outgoing.length === 5);
    expect(joint).toHaveLength(1);
  }));

it("answers a retry with the first receipt for 15 minutes, across a change of leader, and then forgets it", () =>
  play({ voters: 3, settings: { heartbeatMs: 400 } }, async (stage) => {
    const send = async (name) => {
      const asked = command("promote", { name, idempotencyKey: "the key" });
      return stage.load.call("admin", (authority, caller) => authority.change(asked, caller), { timeoutMs: 5000 });
    };
    const { receipt } = (await send("n2")).value;
    await stage.run("transfer");
    await stage.world.sleep(14.9 * 60_000);
    await stage.write();
    expect((await send("n2")).value.receipt).toEqual(receipt);
    expect((await send("n3")).refusal.message).toContain("used for another command");
    await stage.world.sleep(10_000);
    await stage.write();
    expect([...stage.state.receipts.values()].map(({ origin }) => origin.idempotencyKey)).not.toContain("the key");
  }));
