import { latency, throughput } from "../load.ts";
import type { Measure, Sample } from "../results.ts";
import { Etcd } from "../systems/etcd.ts";
import { batchSize, type System } from "../systems/system.ts";
import { unaryRate } from "../unary-callers.ts";
import { compare, type PeerRow } from "./row.ts";

export const inFlight = 256;

export function loadRow(measure: Measure, load: (system: System, seconds: number) => Promise<Sample>): PeerRow {
  return compare({
    measures: [measure],
    rounds: 5,
    warmUp: 4,
    round: async (system, { seconds }) => [await load(system, seconds)],
  });
}

export function writeRate(system: System, seconds: number): Promise<Sample> {
  return throughput(system.pids(), (count) => system.write(count), { inFlight, seconds });
}

function batchedRate(system: System, seconds: number): Promise<Sample> {
  if (!(system instanceof Etcd)) return writeRate(system, seconds);
  const load = { inFlight: inFlight / batchSize, seconds, weight: batchSize };
  return throughput(system.pids(), (count) => system.writeBatch(count), load);
}

export const throughputRows: Record<string, PeerRow> = {
  writes: loadRow(
    { title: `Writes, SDK, ${inFlight} in flight`, unit: "/s", target: { bound: "at least", value: 5 } },
    writeRate,
  ),
  reads: loadRow(
    { title: `Linearizable reads, SDK, ${inFlight} in flight`, unit: "/s", target: { bound: "at least", value: 5 } },
    (system, seconds) => throughput(system.pids(), (count) => system.read(count), { inFlight, seconds }),
  ),
  latency: loadRow(
    { title: "Median write latency, SDK, one at a time", unit: "ms", target: { bound: "at most", value: 1.25 } },
    (system, seconds) => latency(system.pids(), (count) => system.write(count), seconds),
  ),
  batched: loadRow(
    {
      title: `Writes, against ${batchSize} puts a transaction`,
      unit: "/s",
      target: { bound: "at least", value: 1.25 },
    },
    batchedRate,
  ),
  unary: loadRow(
    { title: `Plain unary gRPC writes, ${inFlight} in flight`, unit: "/s", target: { bound: "at least", value: 1 } },
    (system, seconds) => unaryRate(system, inFlight, seconds),
  ),
};
