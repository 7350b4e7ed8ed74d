import { expect, it } from "vitest";
import { prepareRecovery } from "../disaster.ts";
import { sdkWorker } from "../load/groups/sdk-worker.ts";
import { work } from "../load/groups/work.ts";
import { SdkClient } from "../load/sdk/client.ts";
import { play } from "./stage.ts";

const ttl = 4000;

/** A worker in a group of one partition. `around` runs in place of each save. Returns the jobs that it is given. */
function join({ world, load }, member, around = (save) => save()) {
  const client = new SdkClient(world, member, "tenant", 0);
  const terms = { member, partitions: 1, ttl, handover: 1000, signal: new AbortController().signal };
  const jobs = [];
  const handle = (job) => {
    jobs.push(job);
    return work(load, client, { ...job, save: (text) => around(() => job.save(text), client) });
  };
  world.spawn(sdkWorker(load)(client, terms, handle));
  return jobs;
}

it("does not call a save refused when its answer was lost and the next owner has started from it", () =>
  play({ voters: 3 }, async (stage) => {
    const { world } = stage;
    const thrown = [];
    let faults = 1;
    const loseAnswerThenFreeze = async (client) => {
      await world.sleep(0.01);
      client.stream.cutUntil = world.now + 200;
      await world.sleep(200);
      client.stream.break();
      await world.sleep(1);
      await client.freeze(2 * ttl);
    };
    const first = join(stage, "first", (save, client) => {
      if (faults-- > 0) world.spawn(loseAnswerThenFreeze(client));
      return save().catch((error) => {
        thrown.push(error.reason);
        throw error;
      });
    });
    await stage.eventually(() => first.length > 0);
    const next = join(stage, "next");
    await stage.eventually(() => thrown.length > 0, 4 * ttl);
    await world.sleep(100);
    expect(String(next[0].checkpoint)).toBe(`1 at ${first[0].epoch}`);
    expect(thrown[0]).toBe("OUTCOME_UNKNOWN");
  }));

it("acknowledges a save that never committed, once a recovery has replayed it", () =>
  play({ voters: 3 }, async (stage) => {
    const { world, load } = stage;
    const lost = load.referee.ledger;
    const survivor = stage.host("n1");
    let acknowledged = false;
    const saveThroughRecovery = async (save) => {
      stage.drop(() => true);
      const saved = save();
      await world.sleep(50);
      prepareRecovery(world, load.referee, [survivor]);
      stage.drop();
      survivor.start();
      await saved;
      acknowledged = true;
    };
    let faults = 1;
    const jobs = join(stage, "worker", (save) => (faults-- > 0 ? saveThroughRecovery(save) : save()));
    await stage.eventually(() => acknowledged);
    await world.sleep(100);
    const { epoch } = jobs[0];
    expect(lost.model.groups.checkpoints.get(epoch)).not.toContain(`1 at ${epoch}`);
    expect(load.referee.ledger.model.groups.checkpoints.get(epoch)).toContain(`1 at ${epoch}`);
  }));
