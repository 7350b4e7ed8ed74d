import type { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { type Cluster, eventually } from "../../e2e/harness/index.ts";
import { type Result, resultOf, type Sample } from "../results.ts";
import { type Settings, type SoloRow, withQuorate } from "./row.ts";

const ttl = 8000;

function awaitWaiters(cluster: Cluster, count: number): Promise<unknown> {
  const inLine = async (): Promise<boolean> =>
    (await cluster.status()).shares.some(({ name, used }) => name === "waiters" && used === BigInt(count));
  return eventually(inLine, { what: `${count} waiters` });
}

function leaseRun(cluster: Cluster, name: string): ChildProcess {
  return cluster.cli("lease", "run", name, "--ttl", `${ttl}ms`, "--", "sleep", "60").child;
}

/** Lines up some waiters and then one more, makes the first ones leave, releases, and times the last one's wait. */
async function behind(cluster: Cluster, name: string, count: number, lineUp: () => () => void): Promise<Sample> {
  const lease = await cluster.client.acquire(name, { ttl });
  await awaitWaiters(cluster, 0);
  const leave = lineUp();
  await awaitWaiters(cluster, count);
  const next = cluster.client.withLease(name, { ttl }, () => performance.now());
  await awaitWaiters(cluster, count + 1);
  leave();
  const start = performance.now();
  await lease.release();
  return { value: (await next) - start };
}

function behindAborted(cluster: Cluster): Promise<Sample> {
  return behind(cluster, "aborted", 1, () => {
    const abort = new AbortController();
    cluster.client.withLease("aborted", { ttl, signal: abort.signal }, () => {}).catch(() => {});
    return () => abort.abort();
  });
}

async function behindSignalled(cluster: Cluster, signal: NodeJS.Signals): Promise<Sample> {
  const children: ChildProcess[] = [];
  const sample = await behind(cluster, signal, 4, () => {
    children.push(...Array.from({ length: 4 }, () => leaseRun(cluster, signal)));
    return () => {
      for (const child of children) child.kill(signal);
    };
  });
  for (const child of children) child.kill("SIGKILL");
  return sample;
}

async function underMovingLeader(cluster: Cluster): Promise<Sample> {
  const { ownership, membership } = cluster.client;
  const holder = cluster.local.connect(cluster.urls);
  const start = performance.now();
  await holder.acquire("moving", { ttl });
  await holder.close();
  for (
    let moveAt = start + 3000;
    (await ownership.listLeases({ prefix: "moving" })).leases.length > 0;
    await sleep(50)
  ) {
    if (performance.now() < moveAt) continue;
    if (moveAt > start + 10 * ttl) throw new Error("the lease does not end");
    moveAt += 3000;
    await membership.transferLeadership({});
  }
  return { value: performance.now() - start };
}

async function lines(cluster: Cluster, { rounds = 3 }: Settings): Promise<Result[]> {
  const rows: [title: string, mostMs: number, run: () => Promise<Sample>][] = [
    ["Next in line, behind a waiter that aborted", 1000, () => behindAborted(cluster)],
    ["Next in line, behind four that got SIGTERM", 1000, () => behindSignalled(cluster, "SIGTERM")],
    ["Next in line, behind four that were killed", 1000, () => behindSignalled(cluster, "SIGKILL")],
    ["Next in line, behind four that are frozen (8 s leases)", ttl, () => behindSignalled(cluster, "SIGSTOP")],
    ["A dead holder's 8 s lease, with a new leader every 3 s", 2 * ttl, () => underMovingLeader(cluster)],
  ];
  const results: Result[] = [];
  for (const [title, value, run] of rows) {
    const samples: Sample[] = [];
    while (samples.length < rounds) samples.push(await run());
    results.push(resultOf({ title, unit: "ms", target: { bound: "at most", value } }, samples));
  }
  return results;
}

export const leaseLineRows: Record<string, SoloRow> = {
  lines: (settings) => withQuorate({}, ({ cluster }) => lines(cluster, settings)),
};
