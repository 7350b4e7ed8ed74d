import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../e2e/harness/index.ts";
import { median, type Sample } from "./results.ts";
import type { System } from "./systems/system.ts";
import { cpuMs } from "./usage.ts";

export type Operation = (count: number) => Promise<unknown>;

/** Keeps `inFlight` operations open for as long as `more` says, and gives how many were acknowledged. */
export async function repeat(
  operation: Operation,
  inFlight: number,
  more: (count: number) => boolean,
): Promise<number> {
  let count = 0;
  const caller = async (): Promise<void> => {
    while (more(count)) await operation(count++);
  };
  await Promise.all(Array.from({ length: inFlight }, caller));
  return count;
}

/** Operations a second. Each call of `operation` stands for `weight` of them. */
export async function throughput(
  pids: number[],
  operation: Operation,
  { inFlight, seconds, weight = 1 }: { inFlight: number; seconds: number; weight?: number },
): Promise<Sample> {
  const cpu = cpuMs(pids);
  const start = performance.now();
  const count = weight * (await repeat(operation, inFlight, () => performance.now() < start + seconds * 1000));
  return { value: (count * 1000) / (performance.now() - start), cpuUs: ((cpuMs(pids) - cpu) * 1000) / count };
}

/** The median, in milliseconds, with one operation at a time. */
export async function latency(pids: number[], operation: Operation, seconds: number): Promise<Sample> {
  const times: number[] = [];
  const timed: Operation = async (count) => {
    const start = performance.now();
    await operation(count);
    times.push(performance.now() - start);
  };
  const { cpuUs } = await throughput(pids, timed, { inFlight: 1, seconds });
  return { value: median(times), cpuUs };
}

/** Takes a new cluster through the paths of a single write and a single read. */
export async function warmUp(system: System): Promise<void> {
  await system.settle();
  await latency([], (count) => system.write(count), 2.5);
  await latency([], (count) => system.read(count), 0.5);
}

const paceMs = 5;
const leadMs = 300;
const tailMs = 400;

/** The longest gap between acknowledgements around `fault`, while a write is sent every 5 ms, answered or not. */
export async function stall(write: Operation, fault: () => Promise<unknown>): Promise<Sample> {
  let sent = 0;
  let newestAcknowledged = -1;
  let lastAt = 0;
  let longest = 0;
  const pace = setInterval(() => {
    const count = sent++;
    const acknowledged = (): void => {
      const now = performance.now();
      longest = Math.max(longest, now - lastAt);
      lastAt = now;
      newestAcknowledged = Math.max(newestAcknowledged, count);
    };
    // A failed write is one that was not acknowledged, and so shows as part of the gap.
    write(count).then(acknowledged, () => {});
  }, paceMs);
  const flowing = (): Promise<unknown> => {
    const next = sent;
    return eventually(() => newestAcknowledged >= next, { what: "a write to be acknowledged", intervalMs: paceMs });
  };
  try {
    await sleep(leadMs);
    await flowing();
    longest = 0;
    await fault();
    await flowing();
    await sleep(tailMs);
    await flowing();
    return { value: longest };
  } finally {
    clearInterval(pace);
  }
}
