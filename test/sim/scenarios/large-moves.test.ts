import { expect, it } from "vitest";
import { checkSettles } from "../checks/liveness.ts";
import { play, type Stage } from "./stage.ts";

/** Three voters, of which n1 leads and is home to more keys than a node moves in one turn. */
const loaded = (script: (stage: Stage) => Promise<void>) =>
  play({ voters: 3 }, async (stage) => {
    for (let batch = 0; batch < 18; batch++) expect(await stage.write(1000)).toBe(true);
    await script(stage);
  });

/** Runs `act` once, at the first step after which the node has committed the removal and not yet applied it. */
function midway(stage: Stage, name: string, act: () => void) {
  const { running, replica } = stage.host(name);
  const { stepped } = running.process;
  const outcome = { steps: 0 };
  running.process.stepped = () => {
    stepped();
    const { commitIndex, log } = replica.raft;
    const final = log.configuration.seats.length === 2 && log.configuration.outgoing.length === 0;
    const moving = final && commitIndex >= log.configurationIndex && replica.applied < log.configurationIndex;
    // The first such step may be the one that brought the news.
    if (moving && ++outcome.steps === 3) act();
  };
  return outcome;
}

it("moves every key although a node is killed in the middle", () =>
  loaded(async (stage) => {
    const n3 = stage.host("n3");
    midway(stage, "n3", () => stage.world.scheduler.after(0, () => n3.crash()));
    const removed = stage.run("remove", { name: "n1", keysTo: "n2" });
    await stage.eventually(() => !n3.running);
    n3.start();
    expect(await removed).toBe("COMMITTED");
    await checkSettles(stage.world, stage.load.referee);
    expect([...n3.replica.state.keysByHome]).toEqual([["n2", 18_000]]);
  }));
