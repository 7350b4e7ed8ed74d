import { setTimeout as sleep } from "node:timers/promises";
import { figure, type Result, resultOf, type Sample } from "../results.ts";
import type { Quorate } from "../systems/quorate.ts";
import { cpuMs, memoryMiB } from "../usage.ts";
import { groupsRow } from "./groups.ts";
import { leaseLineRows } from "./lease-lines.ts";
import { leaseLoadRows } from "./lease-load.ts";
import { movesRow } from "./moves.ts";
import { alternate, levelness, type Settings, type SoloRow, withQuorate } from "./row.ts";
import { writeRate } from "./throughput.ts";
import { transportRows } from "./transport.ts";
import { watchesRow } from "./watches.ts";

const restMs = 5000;
const idleRoundMs = 2000;
const soakWindows = 30;

/** Each round's figure is that of the costliest node, which is usually the leader. */
async function idle(quorate: Quorate, { rounds = 5 }: Settings): Promise<Result[]> {
  const pids = (await quorate.settle()).flatMap(({ pid }) => pid ?? []);
  await sleep(restMs);
  const memory: Sample[] = [];
  const cpu: Sample[] = [];
  for (let round = 0; round < rounds; round++) {
    const before = pids.map((pid) => cpuMs([pid]));
    await sleep(idleRoundMs);
    const used = pids.map((pid, index) => cpuMs([pid]) - (before[index] ?? 0));
    cpu.push({ value: (100 * Math.max(...used)) / idleRoundMs });
    memory.push({ value: Math.max(...pids.map((pid) => memoryMiB(pid))) });
  }
  return [
    resultOf({ title: "Memory of an idle node", unit: "MiB", target: { bound: "under", value: 120 } }, memory),
    resultOf({ title: "CPU of an idle node", unit: "% of a core", target: { bound: "under", value: 2 } }, cpu),
  ];
}

async function tracing(traced: Quorate, plain: Quorate, { rounds = 7, seconds }: Settings): Promise<Result[]> {
  const run = (side: Quorate): Promise<Sample> => writeRate(side, seconds);
  await alternate([traced, plain], 1, run);
  const [on, off] = await alternate([traced, plain], rounds, run);
  if (traced.cluster.collector.spans.length === 0) throw new Error("the traced cluster exported no span");
  const lost = on.map(({ value }, round) => ({ value: 100 * (1 - value / (off[round]?.value ?? Number.NaN)) }));
  return [
    resultOf({ title: "Writes, tracing off", unit: "/s" }, off),
    resultOf({ title: "Writes, tracing at its default sampling", unit: "/s" }, on),
    resultOf({ title: "Throughput lost to tracing", unit: "%", target: { bound: "under", value: 5 } }, lost),
  ];
}

async function soak(quorate: Quorate, { soakMinutes }: Settings): Promise<Result[]> {
  const nodes = await quorate.settle();
  let snapshots = 0;
  nodes[0].on("line", (line) => {
    if (line.includes("took a snapshot")) snapshots++;
  });
  const rates: Sample[] = [];
  const memory: Sample[] = [];
  for (let window = 1; window <= soakWindows; window++) {
    const rate = await writeRate(quorate, (soakMinutes * 60) / soakWindows);
    const value = Math.max(...nodes.map(({ pid }) => memoryMiB(pid)));
    rates.push(rate);
    memory.push({ value });
    console.error(`  ${window}/${soakWindows}: ${figure(rate.value)}/s, ${figure(value)} MiB, ${snapshots} snapshots`);
  }
  return [
    resultOf({ title: `Writes over ${soakMinutes} minutes`, unit: "/s" }, rates),
    resultOf({ title: "Memory of a node under that load", unit: "MiB" }, memory),
    resultOf({ title: "Snapshots meanwhile", unit: "", target: { bound: "at least", value: 2 } }, [
      { value: snapshots },
    ]),
    levelness("Writes", rates, "at least"),
    levelness("Memory", memory, "at most"),
  ];
}

const tracingOn = { traces: true, env: { OTEL_BSP_SCHEDULE_DELAY: "1000" } };
const tracingOff = { env: { OTEL_SDK_DISABLED: "true", OTEL_TRACES_SAMPLER: "always_off" } };

export const soloRows: Record<string, SoloRow> = {
  idle: (settings) => withQuorate({}, (quorate) => idle(quorate, settings)),
  tracing: (settings) =>
    withQuorate(tracingOn, (traced) => withQuorate(tracingOff, (plain) => tracing(traced, plain, settings))),
  ...leaseLoadRows,
  ...leaseLineRows,
  ...transportRows,
  watches: watchesRow,
  moves: movesRow,
  groups: groupsRow,
  soak: (settings) => withQuorate({}, (quorate) => soak(quorate, settings)),
};
