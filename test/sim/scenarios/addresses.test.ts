import { expect, it } from "vitest";
import { play } from "./stage.ts";

function move(host, moved = true) {
  host.crash();
  host.moved = moved;
  host.start();
}

it("elects a voter at its new address although the only other one has the old address", () =>
  play({ voters: 3 }, async (stage) => {
    move(stage.host("n3"));
    // n2 gets no entry from here on, so n3 is the only one that can win.
    stage.drop(({ entries }, { receiver }) => receiver === "n2" && entries?.length > 0);
    expect(await stage.run("update", { name: "n3", address: "moved-host3:7000" })).toBe("COMMITTED");
    stage.host("n1").crash();
    move(stage.host("n3"));
    stage.drop();
    await stage.eventually(() => stage.leader === "n3");
  }));

it("does not take a late answer, on a link that it dialled and that has closed, for a call", () =>
  play({ voters: 3 }, async (stage) => {
    const { world } = stage;
    const saidByN3 = () => world.trace.flatMap((line) => /n3 .*(no peer reaches|peers reach) it/.exec(line)?.[1] ?? []);
    move(stage.host("n3"));
    await stage.eventually(() => saidByN3().length > 0);
    world.network.duplication = 1;
    for (let resets = 0; resets < 30; resets++) {
      world.network.reset(stage.host("n3").address, stage.host("n2").address);
      await world.sleep(300);
    }
    expect(saidByN3()).toEqual(["no peer reaches"]);
  }));

it("lets a sole voter lead wherever it runs", () =>
  play({ voters: 1, learners: 1 }, async (stage) => {
    move(stage.host("n1"));
    await stage.eventually(() => stage.leader === "n1");
    await stage.world.sleep(10_000);
    expect([stage.leader, stage.world.trace.filter((line) => line.includes("no peer reaches"))]).toEqual(["n1", []]);
  }));

it.each([
  [3, "hands over", (leader) => leader !== "n1"],
  [2, "stays, since the other is no quorum", (leader) => leader === "n1"],
])("of %i voters, a leader that can no longer be called %s", (voters, _, expected) =>
  play({ voters }, async (stage) => {
    const { world } = stage;
    world.network.filter = ({ receiver, body }) => receiver === "n1" && body.case === "hello";
    await world.sleep(12_000);
    expect(world.trace.filter((line) => /n1 .*no peer reaches it/.test(line)).length).toBeGreaterThan(0);
    expect(expected(stage.leader)).toBe(true);
    expect(await stage.write()).toBe(true);
  }),
);
