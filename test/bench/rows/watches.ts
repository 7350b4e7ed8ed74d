import { type Cluster, eventually, startCluster } from "../../e2e/harness/index.ts";
import { type Result, resultOf } from "../results.ts";
import { memoryMiB } from "../usage.ts";
import type { SoloRow } from "./row.ts";

export interface WatchLoad {
  readonly watches: number;
  readonly keys: number;
  /** Watches and keys are spread evenly over this many. */
  readonly prefixes: number;
  readonly leaseMs: number;
}

const leases = 50;
const patienceMs = 300_000;

/** One client holds the leases, watches and writes, so that the SDK is under test as much as the authority. */
export async function watchRound(cluster: Cluster, { watches, keys, prefixes, leaseMs }: WatchLoad) {
  const { client } = cluster;
  const prefixOf = (at: number): string => `watched/${at % prefixes}/`;
  const stop = new AbortController();
  const { signal } = stop;
  const done = new Promise((resolve) => signal.addEventListener("abort", resolve));
  const counts = { held: 0, opened: 0, events: 0 };
  const losses: string[] = [];
  const holding = Array.from({ length: leases }, (_, at) =>
    client
      .withLease(`lease/${at}`, { ttl: leaseMs }, () => ++counts.held && done)
      .catch((error) => losses.push(error.message)),
  );
  await eventually(() => counts.held === leases, { what: "the leases" });

  const watching = Array.from({ length: watches }, async (_, at) => {
    let first = true;
    const own = AbortSignal.any([signal]);
    for await (const { events } of client.ownership.watch({ prefix: prefixOf(at) }, { signal: own })) {
      if (first) counts.opened++;
      first = false;
      counts.events += events.length;
    }
  });
  const ended = Promise.allSettled(watching);
  await eventually(() => counts.opened === watches, { what: "the watches", timeoutMs: patienceMs });

  const start = performance.now();
  const expected = (watches * keys) / prefixes;
  const assign = (at: number) =>
    client.ownership.assignKey(
      { key: `${prefixOf(at)}${at}/`.padEnd(512, "x"), home: "n1" },
      { timeoutMs: patienceMs },
    );
  await Promise.all(Array.from({ length: keys }, (_, at) => assign(at)));
  const assignMs = performance.now() - start;
  let slowestWriteMs = 0;
  do {
    const sent = performance.now();
    await client.ownership.assignKey({ key: "unwatched", home: "n1" }, { timeoutMs: patienceMs });
    slowestWriteMs = Math.max(slowestWriteMs, performance.now() - sent);
  } while (counts.events < expected && performance.now() - start < patienceMs);
  const deliverMs = performance.now() - start;
  const peakMiB = memoryMiB(cluster.authority.pid, "VmHWM");

  stop.abort();
  await Promise.all([ended, ...holding]);
  return { assignMs, deliverMs, slowestWriteMs, peakMiB, losses, missing: expected - counts.events };
}

/** Each round has a new cluster, because a process's peak memory never falls. */
export const watchesRow: SoloRow = async ({ rounds = 3 }): Promise<Result[]> => {
  const samples: Awaited<ReturnType<typeof watchRound>>[] = [];
  for (let round = 0; round < rounds; round++) {
    const cluster = await startCluster();
    samples.push(
      await watchRound(cluster, { watches: 1000, keys: 1000, prefixes: 1, leaseMs: 5000 }).finally(() =>
        cluster.close(),
      ),
    );
  }
  const column = (name: Exclude<keyof (typeof samples)[number], "losses">) =>
    samples.map((sample) => ({ value: sample[name] }));
  const none = { bound: "at most", value: 0 } as const;
  return [
    resultOf({ title: "Assign 1,000 keys under 1,000 watches", unit: "ms" }, column("assignMs")),
    resultOf({ title: "Until every watch has every event", unit: "ms" }, column("deliverMs")),
    resultOf({ title: "Slowest write meanwhile", unit: "ms" }, column("slowestWriteMs")),
    resultOf({ title: "Events not delivered", unit: "", target: none }, column("missing")),
    resultOf(
      { title: "Leases lost, of 50", unit: "", target: none },
      samples.map(({ losses }) => ({ value: losses.length })),
    ),
    resultOf(
      { title: "Peak memory of the authority", unit: "MiB", target: { bound: "under", value: 400 } },
      column("peakMiB"),
    ),
  ];
};
