import { Health } from "@quorate/api/v1/roster";
import { defaultNodeSettings } from "@quorate/node/logic";
import { expect, it } from "vitest";
import { checkSettles } from "../checks/liveness.ts";
import type { Corruption } from "../corruptions.ts";
import { prepareRecovery } from "../disaster.ts";
import { play, type Stage } from "./stage.ts";

const settings = { compareMs: 2000 };

/** No key is ever given the epoch 0. */
const wrongEpoch: Corruption = {
  inflict: ({ keys }) => keys.set("key0", { ...keys.get("key0"), epoch: 0n }),
  isIn: ({ keys }) => keys.get("key0")?.epoch === 0n,
};

async function corrupt(stage: Stage, name) {
  await stage.write();
  await stage.world.sleep(300);
  stage.load.referee.agreement.corrupt(stage.host(name), wrongEpoch);
}

async function diverge(stage: Stage, name, withinMs = 10_000) {
  await corrupt(stage, name);
  await stage.eventually(() => stage.host(name).replica.identity.divergedAt > 0n, withinMs);
}

async function reseat(stage: Stage, name) {
  expect(await stage.run("reseat", { name })).toBe("COMMITTED");
  await checkSettles(stage.world, stage.load.referee);
  expect(stage.host(name).replica.state.keys.get("key0")).toEqual(stage.state.keys.get("key0"));
  await stage.world.sleep(3 * settings.compareMs);
  expect(await stage.member(name)).toMatchObject({ health: Health.HEALTHY });
}

it.each([
  ["follower", "n2"],
  ["leader", "n1"],
  ["learner", "n4"],
])("finds a %s whose state differs, and mends it with a reseat", (_, name) =>
  play({ voters: 3, learners: 1, settings }, async (stage) => {
    await diverge(stage, name);
    expect(await stage.write()).toBe(true);
    expect(stage.leader).not.toBe(name);
    await stage.world.sleep(1200);
    expect(await stage.member(name)).toMatchObject({ health: Health.DIVERGED });
    expect(stage.host(name).running.node.gauges().diverged).toBe(true);
    await reseat(stage, name);
    expect(stage.voters).toEqual(["n1", "n2", "n3"]);
  }),
);

it("finds it within a minute by default, even just after a comparison", () =>
  play({ voters: 3 }, async (stage) => {
    const { node } = stage.host("n1").running;
    await stage.eventually(() => node.gauges().agreedIndex > 0, 2 * defaultNodeSettings.compareMs);
    await diverge(stage, "n1", 55_000);
  }));

it("raises the alarm and stops nobody when two voters differ", () =>
  play({ voters: 2, settings }, async (stage) => {
    const { hosts } = stage.world;
    const disputed = () => hosts.map(({ running }) => running.node.gauges().statesDisputed);
    await stage.world.sleep(3 * settings.compareMs);
    expect(disputed()).toEqual([false, false]);
    await corrupt(stage, "n2");
    await stage.world.sleep(10 * settings.compareMs);
    expect(disputed()).toEqual([true, true]);
    expect(await stage.status()).toMatchObject({ statesDisputed: true });
    expect(hosts.map(({ replica }) => replica.serving)).toEqual([true, true]);
    expect(await stage.write()).toBe(true);
  }));

it("stays diverged across a restart, although replaying its log gives the right state", () =>
  play({ voters: 3, settings }, async (stage) => {
    const n3 = stage.host("n3");
    await diverge(stage, "n3");
    const { identity } = n3.replica;
    n3.crash();
    n3.start();
    await stage.world.sleep(3000);
    expect([n3.replica.identity, n3.replica.serving]).toEqual([identity, false]);
    expect(await stage.member("n3")).toMatchObject({ health: Health.DIVERGED });
    await reseat(stage, "n3");
  }));

it("reseats from a snapshot, although the leader's log is complete", () =>
  play({ voters: 3, settings }, async (stage) => {
    const { platter } = stage.host("n3");
    expect(stage.host("n1").platter.snapshots).toEqual([]);
    await diverge(stage, "n3");
    const { divergedAt } = platter.identity;
    await reseat(stage, "n3");
    expect(stage.log("n1").start.index).toBe(0);
    expect(platter.snapshots.map(({ index }) => index >= divergedAt)).toEqual([true]);
    expect(platter.entries[0].index).toBe(Number(platter.snapshots[0].index) + 1);
  }));

it("recovers from a survivor that has not diverged, although its log is shorter", () =>
  play({ voters: 3, learners: 1, settings }, async (stage) => {
    const { world, load } = stage;
    const [n3, n4] = [stage.host("n3"), stage.host("n4")];
    n4.crash();
    await diverge(stage, "n3");
    expect(n3.platter.last.index).toBeGreaterThan(n4.platter.last.index);
    prepareRecovery(world, load.referee, [n3, n4]);
    for (const host of [n3, n4]) host.start();
    await stage.eventually(() => n3.replica?.serving && n4.replica?.serving);
    await checkSettles(world, load.referee);
    expect(stage.state.records.newest.detail).toContain("from n4");
  }));
