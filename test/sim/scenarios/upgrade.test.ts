import { create } from "@bufbuild/protobuf";
import { Reason } from "@quorate/api/v1/errors";
import { OwnershipService, SessionSchema } from "@quorate/api/v1/ownership";
import { Health } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { currentBuild } from "../builds/current.ts";
import { releasedBuild } from "../builds/released.ts";
import { checkSettles, isLed } from "../checks/liveness.ts";
import { prepareRecovery } from "../disaster.ts";
import { upgradeEverything } from "../faults.ts";
import { commandOf } from "../load/calls.ts";
import { play, type Stage } from "./stage.ts";

const released = releasedBuild();

/** Three voters at version 1, with every service on the new build and n1 leading. */
const readyToFinish = (script: (stage: Stage) => Promise<void>) =>
  play({ voters: 3, build: released }, async (stage) => {
    upgradeEverything(stage.world);
    await stage.eventually(() => isLed(stage.world));
    await stage.run("transfer", { name: "n1" });
    await stage.world.sleep(1200);
    await script(stage);
  });

function restartOn(stage: Stage, build, ...names) {
  for (const name of names) {
    stage.host(name).install(build);
    stage.host(name).start();
  }
}

/** Takes a node back once it has told the leader that it can follow, while that answer is on its way. */
function goBackAfterAnswering(stage: Stage, ...names) {
  const { network, scheduler } = stage.world;
  network.filter = ({ body, sender, receiver }) => {
    const answers = body.case === "introduction" && receiver === "n1" && names.includes(sender);
    if (answers) scheduler.after(0, () => restartOn(stage, released, sender));
    return false;
  };
}

/** Leaves the finishing entry on n1's disk alone, with n2 and n3 on the old build. */
async function strandFinishingEntry(stage: Stage) {
  goBackAfterAnswering(stage, "n2", "n3");
  await stage.run("upgrade", {}, 200);
  stage.drop();
  expect(stage.world.hosts.map(({ platter }) => platter.format)).toEqual([2, 1, 1]);
}

it("refuses to finish while a member or an authority runs the old build", () =>
  readyToFinish(async (stage) => {
    restartOn(stage, released, "n3");
    await stage.world.sleep(500);
    expect(await stage.run("upgrade")).toBe("UPGRADE_NEEDED");
    restartOn(stage, currentBuild, "n3");
    const old = stage.world.gateways.pop();
    old.install(released);
    await stage.world.sleep(500);
    expect(await stage.run("upgrade")).toBe("UPGRADE_NEEDED");
    old.install(currentBuild);
    await stage.world.sleep(500);
    expect(await stage.run("upgrade")).toBe("COMMITTED");
  }));

it("sends nothing to a member that goes back between the leader's guard and the append", () =>
  readyToFinish(async (stage) => {
    const n3 = stage.host("n3");
    goBackAfterAnswering(stage, "n3");
    expect(await stage.run("upgrade")).toBe("COMMITTED");
    stage.drop();
    const { last } = n3.platter;
    expect(await stage.write()).toBe(true);
    await stage.world.sleep(2500);
    expect(await stage.member("n3")).toMatchObject({ health: Health.OUTDATED });
    expect([n3.platter.format, n3.platter.last, stage.leader]).toEqual([1, last, "n1"]);
    restartOn(stage, currentBuild, "n3");
    await checkSettles(stage.world, stage.load.referee);
    expect(n3.platter.format).toBe(2);
  }));

it.each([
  ["the next leader", 0],
  ["a later leader, whose first append does not fit", 1],
])("lets an old leader overwrite a finishing entry: %s", (_, handovers) =>
  readyToFinish(async (stage) => {
    const n1 = stage.host("n1");
    await strandFinishingEntry(stage);
    stage.separate(["n1"], ["n2", "n3"]);
    await stage.eventually(() => isLed(stage.world) && stage.leader !== "n1");
    if (handovers) expect(await stage.run("transfer", { name: stage.leader === "n2" ? "n3" : "n2" })).toBe("COMMITTED");
    expect(await stage.write()).toBe(true);
    stage.world.network.heal();
    await stage.eventually(() => n1.replica.state.keys.size === 1);
    expect(n1.replica.state.roster.clusterVersion).toBe(0);

    restartOn(stage, released, "n1");
    expect(n1.running).toBeUndefined();
    upgradeEverything(stage.world);
    await stage.eventually(() => isLed(stage.world));
    expect(await stage.run("upgrade")).toBe("COMMITTED");
    await checkSettles(stage.world, stage.load.referee);
  }),
);

it.each([
  ["founds the generation", ["n2", "n1"]],
  ["follows the founder", ["n1", "n2"]],
])("recovers a state of version 2 only once an old survivor that %s is upgraded", (_, listed) =>
  readyToFinish(async (stage) => {
    const { world, load } = stage;
    await strandFinishingEntry(stage);
    const survivors = listed.map((name) => stage.host(name));
    prepareRecovery(world, load.referee, survivors);
    for (const host of survivors) host.start();
    await world.sleep(10_000);
    expect(survivors.map(({ replica }) => replica.identity.recovery !== undefined)).toEqual([true, true]);
    expect(world.trace.join("\n")).toContain("cluster version 2: upgrade n2");
    expect(stage.host("n2").platter.format).toBe(1);

    restartOn(stage, currentBuild, "n2");
    await stage.eventually(() => survivors.every(({ replica }) => replica?.serving));
    await checkSettles(world, load.referee);
    expect([stage.state.roster.clusterVersion, stage.voters]).toEqual([2, ["n1", "n2"]]);
  }),
);

it("turns away an old blank node after the finish", () =>
  play({ voters: 1, blank: 1 }, async (stage) => {
    stage.host("n2").wipe();
    restartOn(stage, released, "n2");
    await stage.world.sleep(100);
    expect(await stage.add("n2")).toBe("UPGRADE_NEEDED");
    expect(stage.host("n2").replica.identity.clusterId).toBe("");
  }));

const putRecord = (fields) => commandOf({ case: "putRecord", value: { name: "config", ...fields } });
const callerAt = ({ world }: Stage, gateway, traceparent = world.traceparent()) =>
  world.caller(gateway, "app", 20_000, traceparent);

it("calls nothing too new at an authority that has yet to hear of the finish", () =>
  readyToFinish(async (stage) => {
    const { world } = stage;
    const [informed] = world.gateways;
    const behind = world.gateways.pop();
    for (const { address } of world.hosts) world.network.cut(address, behind.place);
    expect(await stage.run("upgrade")).toBe("COMMITTED");
    const command = putRecord({ idempotencyKey: "once" });
    const traceparent = world.traceparent();
    const first = await informed.authority.write(command, callerAt(stage, informed, traceparent));

    const retry = behind.authority.write(command, callerAt(stage, behind, traceparent));
    const page = create(OwnershipService.method.listRecords.input);
    const list = behind.authority.listRecords(page, callerAt(stage, behind));
    world.network.heal();
    for (const { address } of world.hosts) world.network.reset(address, behind.place);
    expect(await retry).toEqual(first);
    expect((await list).value?.records).toHaveLength(1);
  }));

it("answers a retried batch with the refusal that the log gave it, whatever the retry's own check found", () =>
  play({ voters: 1 }, async (stage) => {
    const [gateway] = stage.world.gateways;
    const session = create(SessionSchema, { id: "app", sequence: 1n });
    const caller = callerAt(stage, gateway);
    const send = async (command) =>
      (await gateway.authority.writeBatch({ session, commands: [command] }, caller)).value[0].refusal;
    const first = await send(putRecord({ expectedVersion: 7n }));
    expect(first.reason).toBe(Reason.CONDITION_FAILED);
    expect(await send(putRecord({ name: "" }))).toEqual(first);
  }));

it("does not send a write that was checked at version 2 to a cluster that a recovery has taken back to 1", () =>
  readyToFinish(async (stage) => {
    const { world, load } = stage;
    const { lastIndex } = stage.log("n1");
    stage.drop(({ entries }, { receiver }) => receiver === "n3" && entries?.some(({ index }) => index > lastIndex));
    expect(await stage.run("upgrade")).toBe("COMMITTED");
    await world.sleep(50);
    for (const name of ["n1", "n2"]) stage.host(name).crash();
    await world.sleep(50);
    const [gateway] = world.gateways;
    const write = gateway.authority.write(putRecord({}), callerAt(stage, gateway));
    stage.drop();
    prepareRecovery(world, load.referee, [stage.host("n3")]);
    stage.host("n3").start();
    expect((await write).refusal?.message).toContain("back to an earlier version");
  }));
