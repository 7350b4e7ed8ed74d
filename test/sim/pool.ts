import { availableParallelism } from "node:os";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { releasedBuild } from "./builds/released.ts";
import { type Run, simulate } from "./simulate.ts";

/** Runs a range of seeds on every core, until `report` returns false. The trace comes only with a failure. */
export async function runSeeds(from: number, seeds: number, report: (run: Run) => boolean): Promise<void> {
  // Built here once, rather than by every worker at the same time.
  releasedBuild();
  const next = new Int32Array(new SharedArrayBuffer(4));
  const workers = Array.from({ length: Math.min(seeds, availableParallelism()) }, () => {
    const resourceLimits = { maxYoungGenerationSizeMb: 96 };
    const worker = new Worker(new URL(import.meta.url), { workerData: { from, seeds, next }, resourceLimits });
    worker.on("message", (run) => report(run) || Atomics.store(next, 0, seeds));
    return new Promise((resolve, reject) => worker.on("exit", resolve).on("error", reject));
  });
  await Promise.all(workers);
}

if (!isMainThread) {
  const { from, seeds, next } = workerData;
  for (let at = Atomics.add(next, 0, 1); at < seeds; at = Atomics.add(next, 0, 1)) {
    const run = await simulate(from + at);
    parentPort?.postMessage(run.failure ? run : { ...run, trace: [] });
  }
}
