import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@quorate/client";
import { repeat } from "../load.ts";
import { figure, type Result, resultOf, type Sample } from "../results.ts";
import type { Quorate } from "../systems/quorate.ts";
import { cpuMs, memoryMiB } from "../usage.ts";
import { alternate, levelness, type Settings, type SoloRow, withQuorate } from "./row.ts";

const ttl = 10_000;
const cycleWindows = 30;
const cycleCount = 1_000_000;
const burstCount = 10_000;
const crowd = { clients: 100, leases: 1000 };

async function cycles(quorate: Quorate): Promise<Result[]> {
  const { client } = quorate.cluster;
  const pids = quorate.pids();
  const [rates, servers, own]: [Sample[], Sample[], Sample[]] = [[], [], []];
  const perWindow = Math.ceil(cycleCount / cycleWindows);
  for (let window = 1; window <= cycleWindows; window++) {
    const [start, cpu] = [performance.now(), cpuMs(pids)];
    await repeat(
      (count) => client.withLease(`cycle/${count % 1024}`, { ttl }, () => {}),
      256,
      (count) => count < perWindow,
    );
    rates.push({
      value: (perWindow * 1000) / (performance.now() - start),
      cpuUs: ((cpuMs(pids) - cpu) * 1000) / perWindow,
    });
    servers.push({ value: Math.max(...pids.map((pid) => memoryMiB(pid))) });
    own.push({ value: memoryMiB(process.pid) });
    console.error(
      `  ${window}/${cycleWindows}: ${[rates, servers, own].map((each) => figure(each.at(-1)?.value ?? 0)).join(", ")}`,
    );
  }
  return [
    resultOf({ title: `${figure(cycleCount)} \`withLease\` cycles, 256 at a time`, unit: "/s" }, rates),
    resultOf({ title: "Memory of the largest service meanwhile", unit: "MiB" }, servers),
    levelness("Cycles", rates, "at least"),
    levelness("That memory", servers, "at most"),
    levelness("The client's memory", own, "at most"),
  ];
}

/** Resolves once all of them are held, to a function that lets them go and says how many were lost. */
async function holdAll(client: Client, names: string[], wait: boolean): Promise<() => Promise<number>> {
  const progress = new EventEmitter();
  const [finished, held] = [once(progress, "finish"), once(progress, "held")];
  let count = 0;
  const work = (): Promise<unknown> => {
    if (++count === names.length) progress.emit("held");
    return finished;
  };
  const calls = names.map((name) => client.withLease(name, { ttl, wait }, work));
  const outcomes = Promise.allSettled(calls);
  await Promise.race([held, Promise.all(calls)]);
  return async () => {
    progress.emit("finish");
    return (await outcomes).filter(({ status }) => status === "rejected").length;
  };
}

async function burst(quorate: Quorate, { rounds = 5 }: Settings): Promise<Result[]> {
  const names = Array.from({ length: burstCount }, (_, n) => `burst/${n}`);
  const run = async (wait: boolean): Promise<Sample> => {
    const start = performance.now();
    const release = await holdAll(quorate.cluster.client, names, wait);
    const value = performance.now() - start;
    if ((await release()) > 0) throw new Error("a lease was lost");
    return { value };
  };
  await alternate([true, false], 1, run);
  const [waiting, plain] = await alternate([true, false], rounds, run);
  const ratios = waiting.map(({ value }, round) => ({ value: (100 * value) / (plain[round]?.value ?? Number.NaN) }));
  return [
    resultOf({ title: `${figure(burstCount)} \`withLease\` calls at once, until all hold`, unit: "ms" }, waiting),
    resultOf({ title: "The same, against `wait: false`", unit: "%", target: { bound: "under", value: 200 } }, ratios),
  ];
}

async function held(quorate: Quorate): Promise<Result[]> {
  const { cluster } = quorate;
  const releases = [];
  for (let client = 0; client < crowd.clients; client++) {
    const names = Array.from({ length: crowd.leases }, (_, n) => `held/${client}/${n}`);
    releases.push(await holdAll(cluster.local.connect(cluster.urls), names, true));
  }
  const [leader] = await quorate.settle();
  await leader.kill();
  await sleep(2.5 * ttl);
  let lost = 0;
  for (const release of releases) lost += await release();
  const title = `Of ${figure(crowd.clients * crowd.leases)} leases of ${crowd.clients} clients, lost with a killed leader`;
  return [resultOf({ title, unit: "", target: { bound: "at most", value: 0 } }, [{ value: lost }])];
}

export const leaseLoadRows: Record<string, SoloRow> = {
  cycles: () => withQuorate({}, cycles),
  "lease-burst": (settings) => withQuorate({}, (quorate) => burst(quorate, settings)),
  held: () => withQuorate({}, held),
};
