import { stall } from "../load.ts";
import type { Measure, Sample } from "../results.ts";
import type { Member, System } from "../systems/system.ts";
import { compare, type PeerRow } from "./row.ts";

export function stallMeasure(when: string, ratio: number): Measure {
  return { title: `Write stall, ${when}`, unit: "ms", target: { bound: "at most", value: ratio } };
}

export function stallDuring(system: System, fault: () => Promise<unknown>): Promise<Sample> {
  return stall((count) => system.writeDuringFault(count), fault);
}

function leaderFault(
  measure: Measure,
  strike: (leader: Member) => unknown,
  mend: (leader: Member) => unknown,
): PeerRow {
  return compare({
    measures: [measure],
    rounds: 5,
    async round(system) {
      const [leader] = await system.settle();
      const sample = await stallDuring(system, async () => strike(leader));
      await mend(leader);
      return [sample];
    },
  });
}

export const failoverRows: Record<string, PeerRow> = {
  kill: leaderFault(
    stallMeasure("leader killed", 1 / 30),
    (leader) => leader.kill("SIGKILL"),
    (leader) => leader.start(),
  ),
  stop: leaderFault(
    stallMeasure("leader stopped cleanly", 2),
    (leader) => leader.kill("SIGTERM"),
    (leader) => leader.start(),
  ),
  freeze: leaderFault(
    stallMeasure("leader frozen", 1),
    (leader) => leader.pause(),
    (leader) => leader.resume(),
  ),
};
