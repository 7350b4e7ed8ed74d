import { setTimeout as sleep } from "node:timers/promises";
import type { Sample } from "../results.ts";
import type { Swap, System, Timed } from "../systems/system.ts";
import { cpuMs } from "../usage.ts";
import { stallDuring, stallMeasure } from "./failover.ts";
import { compare, type PeerRow } from "./row.ts";

// Each of these rounds waits out etcd's five-second health check, so there are fewer of them.
const gatedRounds = 3;
/** Lets a process that has just started fall idle before a call is timed. */
const quietMs = 200;

/** Times the last call that `procedure` makes through `timed`. */
export async function timeCall(system: System, procedure: (timed: Timed) => Promise<void>): Promise<Sample> {
  let sample: Sample = { value: Number.NaN };
  await system.settle();
  await sleep(quietMs);
  await procedure(async (call) => {
    const pids = system.pids();
    const cpu = cpuMs(pids);
    const start = performance.now();
    const answer = await call();
    sample = { value: performance.now() - start, cpuUs: Math.max(0, cpuMs(pids) - cpu) * 1000 };
    return answer;
  });
  return sample;
}

/** Times `move`, which takes the cluster to three new voters. */
function threeVotersRow(title: string, ratio: number, move: (system: System, swaps: Swap[]) => Promise<void>): PeerRow {
  return compare({
    measures: [{ title, unit: "ms", target: { bound: "at most", value: ratio } }],
    rounds: gatedRounds,
    async round(system) {
      await system.readyForChange();
      // The leader goes last, so that no election is counted against etcd.
      const swaps: Swap[] = [];
      for (const outgoing of (await system.settle()).toReversed()) {
        swaps.push({ outgoing, incoming: await system.prepare() });
      }
      await sleep(quietMs);
      const start = performance.now();
      await move(system, swaps);
      const value = performance.now() - start;
      for (const { outgoing } of swaps) await system.discard(outgoing);
      return [{ value }];
    },
  });
}

export const membershipRows: Record<string, PeerRow> = {
  calls: compare({
    measures: ["add", "promote", "remove"].map((call) => ({
      title: `One ${call} call`,
      unit: "ms",
      target: { bound: "at most", value: 4 },
    })),
    rounds: 5,
    warmUp: 1,
    async round(system) {
      await system.readyForChange();
      // Both add a member that is not running yet, which is the only order that etcd allows.
      const member = await system.define();
      const samples = [
        await timeCall(system, (timed) => system.add(member, timed)),
        await timeCall(system, (timed) => system.promote(member, timed)),
        await timeCall(system, (timed) => system.remove(member, timed)),
      ];
      await system.discard(member);
      return samples;
    },
  }),
  "remove-leader": compare({
    measures: [stallMeasure("leader removed", 1 / 20)],
    rounds: gatedRounds,
    async round(system) {
      await system.readyForChange();
      const [leader] = await system.settle();
      const sample = await stallDuring(system, () => system.remove(leader));
      await system.discard(leader);
      await system.settle();
      const member = await system.prepare();
      await system.add(member);
      await system.promote(member);
      return [sample];
    },
  }),
  "replace-leader": compare({
    measures: [stallMeasure("leader replaced", 1 / 30)],
    rounds: gatedRounds,
    async round(system) {
      await system.readyForChange();
      const member = await system.prepare();
      const [leader] = await system.settle();
      const sample = await stallDuring(system, () => system.replace(leader, member));
      await system.discard(leader);
      return [sample];
    },
  }),
  "replace-three": threeVotersRow("Three voters replaced in a row", 1 / 10, async (system, swaps) => {
    for (const { outgoing, incoming } of swaps) await system.replace(outgoing, incoming);
  }),
  apply: threeVotersRow("Three voters moved by one apply", 1 / 15, (system, swaps) => system.moveAll(swaps)),
};
