import { latency } from "../load.ts";
import { timeCall } from "./membership.ts";
import { compare, type PeerRow } from "./row.ts";

export const roundTripMs = 40;

/** For clusters whose members are `roundTripMs` apart. The client is beside the leader. */
export const farRows: Record<string, PeerRow> = {
  far: compare({
    measures: [
      {
        title: `One write, ${roundTripMs} ms between the nodes`,
        unit: "ms",
        target: { bound: "at most", value: 1.05 },
      },
      { title: `One promote, ${roundTripMs} ms between the nodes`, unit: "round trips" },
    ],
    rounds: 3,
    async round(system, { seconds }) {
      const write = await latency(system.pids(), (count) => system.write(count), seconds);
      await system.readyForChange();
      const member = await system.prepare();
      await system.add(member);
      const { value } = await timeCall(system, (timed) => system.promote(member, timed));
      await system.remove(member);
      await system.discard(member);
      return [{ value: write.value }, { value: value / roundTripMs }];
    },
  }),
};
