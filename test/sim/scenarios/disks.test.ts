import { Health } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { play } from "./stage.ts";

const frequent = { snapshotLogBytes: 20_000, snapshotChunkRows: 10 };
const installs = ({ world }, name) =>
  world.trace.filter((line) => line.includes(name) && line.includes("installed a snapshot")).length;

/** Leaves a state of over a hundred chunks, and a log that no longer starts at 1. */
async function fill(stage) {
  for (let batch = 0; batch < 4 || stage.log("n1").start.index === 0; batch++) {
    await stage.write(100);
    await stage.world.sleep(200);
  }
}

it("sends a voter a large snapshot with no election, while commits continue", () =>
  play({ voters: 3, settings: frequent }, async (stage) => {
    const { term } = stage;
    stage.host("n3").crash();
    await fill(stage);
    stage.host("n3").diskMs = 30;
    stage.host("n3").start();
    const startedAt = stage.world.now;
    while (installs(stage, "n3") === 0)
      expect(await stage.write(1, 100).finally(() => stage.world.sleep(100))).toBe(true);
    expect(stage.world.now - startedAt).toBeGreaterThan(3000);
    expect(stage.term).toBe(term);
  }));

it("brings a slow learner up to date with one snapshot, although the leader takes more meanwhile", () =>
  play({ voters: 1, blank: 1, settings: frequent }, async (stage) => {
    await fill(stage);
    const taken = () => stage.world.trace.filter((line) => / n1 .*took a snapshot/.test(line)).length;
    const before = taken();
    stage.host("n2").diskMs = 40;
    stage.load.repeat(10, () => stage.write(0));
    await stage.add("n2");
    await stage.eventually(() => installs(stage, "n2") > 0, 120_000);
    expect(taken()).toBeGreaterThan(before);
    expect(await stage.run("promote", { name: "n2" })).toBe("COMMITTED");
    expect(installs(stage, "n2")).toBe(1);
  }));

it("starts a transfer again when the receiver restarts between two chunks", () =>
  play({ voters: 1, blank: 1, settings: frequent }, async (stage) => {
    await fill(stage);
    const n2 = stage.host("n2");
    await stage.add("n2");
    await stage.eventually(() => [...n2.platter.chunks.values()][0]?.length > 20, 5000, 1);
    expect(n2.platter.snapshots).toEqual([]);
    n2.crash();
    n2.start();
    expect(await stage.run("promote", { name: "n2" })).toBe("COMMITTED");
    expect(n2.replica.state.keys.size).toBe(stage.state.keys.size);
    expect(n2.platter.chunks.size).toBe(n2.platter.snapshots.length);
  }));

it("keeps its log when the disk fills during a snapshot, and starts once there is room", () =>
  play({ voters: 1, settings: frequent }, async (stage) => {
    const n1 = stage.host("n1");
    await fill(stage);
    await stage.world.sleep(3000);
    while (n1.platter.chunks.size === n1.platter.snapshots.length) await stage.write(100);
    const { snapshots, entries } = n1.platter.copy();
    n1.diskFull = true;
    await stage.eventually(() => !n1.running);
    expect([n1.platter.snapshots, n1.platter.entries[0]]).toEqual([snapshots, entries[0]]);
    n1.diskFull = false;
    n1.start();
    expect(await stage.write(1, 10_000)).toBe(true);
    expect(n1.replica.state.keys.size).toBe(stage.state.keys.size);
  }));

it("stops counting a voter whose disk was rolled back, until it is reseated", () =>
  play({ voters: 3 }, async (stage) => {
    const n3 = stage.host("n3");
    const old = n3.platter.copy();
    await stage.write();
    await stage.world.sleep(100);
    n3.crash();
    n3.platter = old;
    n3.start();
    await stage.world.sleep(500);
    expect(await stage.member("n3")).toMatchObject({
      health: Health.DISK_LOST,
      problem: expect.stringContaining("reseat n3"),
    });
    expect(await stage.run("remove", { name: "n2" })).toBe("QUORUM_AT_RISK");
    expect(await stage.run("reseat", { name: "n3" })).toBe("COMMITTED");
    stage.host("n2").crash();
    expect(await stage.write()).toBe(true);
  }));

it("holds at most two snapshots, and the log since the older, under endless commands", () =>
  play({ voters: 1, settings: { snapshotLogBytes: 20_000 } }, async (stage) => {
    const { platter } = stage.host("n1");
    for (let round = 0; round < 1000; round++) await stage.write(0);
    expect(platter.snapshots).toHaveLength(2);
    expect(platter.entries[0].index).toBe(Number(platter.snapshots[1].index) + 1);
    expect(platter.entries.length).toBeLessThan(200);
  }));
