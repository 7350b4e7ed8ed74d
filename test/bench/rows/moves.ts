import { setTimeout as sleep } from "node:timers/promises";
import { type Cluster, eventually, startCluster } from "../../e2e/harness/index.ts";
import { type Result, resultOf } from "../results.ts";
import type { SoloRow } from "./row.ts";

const ttl = 15_000;

/** From cutting off a client's authority until its watch and its place in line each hear from the other authority. */
async function round(cluster: Cluster, settleMs: number): Promise<[watchMs: number, waiterMs: number]> {
  const near = cluster.local.connect(cluster.urls);
  const far = cluster.local.connect(cluster.urls.slice(1));
  const lease = await far.acquire("job", { ttl });
  const pages = near.ownership.watch({ prefix: "key" })[Symbol.asyncIterator]();
  await pages.next();
  const granted = near.withLease("job", { ttl }, () => performance.now());
  await eventually(async () => (await far.ownership.listPresences({})).presences.some(({ waiting }) => waiting), {
    what: "the waiter",
  });
  await sleep(settleMs);

  cluster.network.isolate("authority");
  const start = performance.now();
  await Promise.all([far.ownership.assignKey({ key: "key", home: "n1" }), lease.release()]);
  for (let page = await pages.next(); !page.done && page.value.events.length === 0; ) page = await pages.next();
  const watchMs = performance.now() - start;
  await pages.return?.();
  return [watchMs, (await granted) - start];
}

/** The rounds cut at different points between two heartbeats. */
export const movesRow: SoloRow = async ({ rounds = 3 }): Promise<Result[]> => {
  const samples: [number, number][] = [];
  for (let done = 0; done < rounds; done++) {
    const cluster = await startCluster({ authorities: 2, proxies: true, audit: false });
    samples.push(await round(cluster, (1000 * done) / rounds).finally(() => cluster.close()));
  }
  const target = { bound: "at most", value: 5000 } as const;
  return ["A watch", "A waiting `withLease`"].map((call, column) =>
    resultOf(
      { title: `${call} leaves an authority that is cut off from the nodes`, unit: "ms", target },
      samples.map((sample) => ({ value: sample[column] ?? Number.NaN })),
    ),
  );
};
