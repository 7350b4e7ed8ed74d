import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Code, ConnectError } from "@connectrpc/connect";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { QuorateError } from "@quorate/client";
import { type Cluster, type ClusterOptions, startCluster } from "../../e2e/harness/index.ts";
import { type Result, resultOf, type Sample } from "../results.ts";
import type { Settings, SoloRow } from "./row.ts";

const burstSize = 3000;
const roundTripMs = 100;

function onCluster(options: ClusterOptions, row: (cluster: Cluster, settings: Settings) => Promise<Result[]>): SoloRow {
  return async (settings) => {
    const cluster = await startCluster(options);
    return row(cluster, settings).finally(() => cluster.close());
  };
}

function isOverloaded(error: unknown): boolean {
  if (error instanceof QuorateError) return error.reason === "OVERLOADED";
  return ConnectError.from(error).code === Code.ResourceExhausted;
}

async function burst(cluster: Cluster, { rounds = 3 }: Settings): Promise<Result[]> {
  const clients = { SDK: cluster.client.ownership, "generated client": cluster.raw(OwnershipService) };
  const results: Result[] = [];
  for (const [name, client] of Object.entries(clients)) {
    const times: Sample[] = [];
    const failures: Sample[] = [];
    for (let round = 0; round < rounds; round++) {
      const keys = Array.from({ length: burstSize }, (_, index) => `${name}/${round}/${index}`);
      const start = performance.now();
      const ends = await Promise.allSettled(
        keys.map((key) => client.assignKey({ key, home: "n1", idempotencyKey: key })),
      );
      times.push({ value: performance.now() - start });
      failures.push({ value: ends.filter((end) => end.status === "rejected" && !isOverloaded(end.reason)).length });
    }
    const none = { bound: "at most", value: 0 } as const;
    results.push(
      resultOf({ title: `3,000 keyed writes at once, ${name}`, unit: "ms" }, times),
      resultOf({ title: `Of those, neither done nor OVERLOADED, ${name}`, unit: "", target: none }, failures),
    );
  }
  return results;
}

async function distant(cluster: Cluster, { rounds = 5 }: Settings): Promise<Result[]> {
  const { network } = cluster;
  const keys = Array.from({ length: 1000 }, (_, index) => `${index}/`.padEnd(512, "x"));
  await Promise.all(keys.map((key) => cluster.client.ownership.assignKey({ key, home: "n1" })));
  const front = await cluster.ports.take();
  await network.proxy("public", front, cluster.authority.address);
  const { ownership } = cluster.local.connect([`http://${front}`]);

  /** With its key, the write is a unary call, and shares a connection with the lists. */
  async function timeWrite(afterMs: number): Promise<Sample> {
    await sleep(afterMs);
    const start = performance.now();
    await ownership.advanceKey({ key: keys[0], idempotencyKey: randomUUID() });
    return { value: performance.now() - start };
  }

  async function measure(link: string, ms: number): Promise<Sample[]> {
    network.delay(link, ms / 2);
    const samples: Sample[] = [];
    for (let round = 0; round <= rounds; round++) {
      const lists = [1, 2, 3, 4].map(() => ownership.listKeys({}));
      const [sample] = await Promise.all([timeWrite(ms / 2 + 25), ...lists]);
      samples.push(sample);
    }
    network.heal();
    return samples.slice(1);
  }

  const title = "A write behind four lists";
  const far = { unit: "ms", target: { bound: "under", value: 2 * roundTripMs } } as const;
  return [
    resultOf({ title: `${title}, no delay`, unit: "ms" }, await measure("public", 0)),
    resultOf({ title: `${title}, 100 ms to the authority`, ...far }, await measure("public", roundTripMs)),
    resultOf({ title: `${title}, 100 ms to the node`, ...far }, await measure("n1", roundTripMs)),
  ];
}

export const transportRows: Record<string, SoloRow> = {
  burst: onCluster({}, burst),
  distant: onCluster({ nodes: 1, audit: false, proxies: true }, distant),
};
