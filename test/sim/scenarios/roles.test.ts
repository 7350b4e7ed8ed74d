import { expect, it } from "vitest";
import { play } from "./stage.ts";

it("reseats the only voter that may lead, and gives leadership back to it", () =>
  play({ voters: 3 }, async (stage) => {
    for (const name of ["n2", "n3"]) await stage.run("update", { name, neverLead: true });
    stage.host("n1").wipe();
    stage.host("n1").start();
    await stage.eventually(() => stage.leader);
    expect(await stage.run("reseat", { name: "n1" })).toBe("COMMITTED");
    await stage.eventually(() => stage.leader === "n1");
  }));

it("hears that a member has replayed its log at once, and not a heartbeat later", () =>
  play({ voters: 1, learners: 1, settings: { heartbeatMs: 400, replayBytes: 1000 } }, async (stage) => {
    let replaying = false;
    stage.drop((message) => {
      replaying ||= message.replaying;
      return false;
    });
    await Promise.all([stage.write(500), stage.write(500), stage.write(500)]);
    await stage.eventually(() => replaying, 1000, 1);
    await stage.world.sleep(20);
    expect(stage.host("n1").replica.raft.progressOf("n2").replaying).toBe(false);
  }));

it.each([
  ["learner", { voters: 3, learners: 1 }, 1],
  ["voter", { voters: 4 }, 2],
])("does not call a %s lost while the last entry of its removal waits for a quorum", (_, cast, entries) =>
  play(cast, async (stage) => {
    const last = stage.log("n1").lastIndex + entries;
    stage.drop(({ entries }) => entries?.some(({ index }) => index >= last));
    const removal = stage.run("remove", { name: "n4" });
    await stage.world.sleep(600);
    expect(stage.log("n1").lastIndex).toBe(last);
    expect(await stage.member("n4")).toMatchObject({ problem: "it is being removed", lag: 0n });
    stage.drop();
    expect(await removal).toBe("COMMITTED");
    expect(stage.world.trace.join()).not.toContain("lost a member");
  }),
);
