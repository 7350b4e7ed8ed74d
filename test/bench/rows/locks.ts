import { setTimeout as sleep } from "node:timers/promises";
import { throughput } from "../load.ts";
import { median, type Sample } from "../results.ts";
import type { System } from "../systems/system.ts";
import { compare, type PeerRow } from "./row.ts";
import { inFlight, loadRow } from "./throughput.ts";

/** Either gives a waiter its place in line. etcd starts a waiter's watch only at a tick of 100 ms, which the longer covers. */
const holdsMs = [20, 150];

async function cycleRate(system: System, seconds: number): Promise<Sample> {
  const [withLock] = await system.lockers();
  const free = Array.from({ length: inFlight }, (_, index) => `cycle/${index}`);
  const cycle = async (): Promise<void> => {
    const name = free.pop();
    await withLock(name, () => {});
    free.push(name);
  };
  return throughput(system.pids(), cycle, { inFlight, seconds });
}

/** From the end of the holder's work until the start of the waiter's. */
async function handOver(system: System, seconds: number, holdMs: number): Promise<Sample> {
  const [holder, waiter] = await system.lockers();
  const times: number[] = [];
  for (const end = performance.now() + seconds * 1000; performance.now() < end; ) {
    let releasedAt = Number.NaN;
    let next: Promise<unknown> | undefined;
    await holder("contended", async () => {
      next = waiter("contended", () => void times.push(performance.now() - releasedAt));
      await sleep(holdMs);
      releasedAt = performance.now();
    });
    await next;
  }
  return { value: median(times) };
}

export const lockRows: Record<string, PeerRow> = {
  locks: loadRow(
    { title: `Lock and unlock cycles, ${inFlight} names`, unit: "/s", target: { bound: "at least", value: 5 } },
    cycleRate,
  ),
  "hand-over": compare({
    measures: holdsMs.map((holdMs) => ({
      title: `A lock held for ${holdMs} ms reaches its waiter`,
      unit: "ms",
      target: { bound: "at most", value: 1 },
    })),
    rounds: 3,
    warmUp: 1,
    async round(system, { seconds }) {
      const samples: Sample[] = [];
      for (const holdMs of holdsMs) samples.push(await handOver(system, seconds, holdMs));
      return samples;
    },
  }),
};
