import { parseArgs } from "node:util";
import { isMainThread } from "node:worker_threads";
import { requiredPaths, seedsForAllPaths } from "./paths.ts";
import { runSeeds } from "./pool.ts";
import { type Run, simulate } from "./simulate.ts";

const usage = "usage: pnpm sim [--from S] [--seeds N] [--keep-going] | --replay SEED | --speed";
const traceLines = 60;

function describe({ seed, mix, trace, failure }: Run, lines: number): string {
  const verdict = failure ? `seed ${seed} FAILED: ${failure.detail}` : `seed ${seed} passed`;
  return [`seed ${seed}: ${JSON.stringify(mix)}`, ...trace.slice(-lines), verdict].join("\n");
}

async function sweep(from: number, seeds: number, keepGoing: boolean): Promise<boolean> {
  const startedAt = performance.now();
  const reached = new Map(requiredPaths.map((path) => [path, 0]));
  const failures: Run[] = [];
  let [done, simulatedMs] = [0, 0];
  await runSeeds(from, seeds, (run) => {
    simulatedMs += run.simulatedMs;
    for (const path of run.paths) reached.set(path, (reached.get(path) ?? 0) + 1);
    if (run.failure) failures.push(run);
    if (run.failure && keepGoing) console.error(`seed ${run.seed} FAILED: ${run.failure.invariant}`);
    if (++done % 1000 === 0) console.error(`${done} seeds`);
    return keepGoing || !run.failure;
  });
  const [first] = failures.sort((a, b) => a.seed - b.seed);
  if (first) console.log(`${describe(first, traceLines)}\nreplay it whole with: pnpm sim --replay ${first.seed}`);
  else
    for (const [path, count] of [...reached].sort((a, b) => a[1] - b[1]))
      console.log(`${String(count).padStart(7)}  ${path}`);
  const missed = first || seeds < seedsForAllPaths ? [] : requiredPaths.filter((path) => !reached.get(path));
  for (const path of missed) console.log(`FAILED: no seed reached this path: ${path}`);
  const seconds = Math.round((performance.now() - startedAt) / 1000);
  console.log(
    `${done - failures.length} seeds passed, ${failures.length} failed: ${Math.round(simulatedMs / 1000)} simulated seconds in ${seconds} s`,
  );
  return failures.length === 0 && missed.length === 0;
}

/** Five nodes under the usual mixes of faults and load, on one core, with every check on. */
async function measureSpeed(): Promise<boolean> {
  for (let seed = 1; seed <= 100; seed++) await simulate(seed, { hosts: 5 });
  const startedAt = performance.now();
  const runs: Run[] = [];
  for (let seed = 101; seed <= 300; seed++) runs.push(await simulate(seed, { hosts: 5 }));
  const simulatedMs = runs.reduce((sum, run) => sum + run.simulatedMs, 0);
  console.log(
    `${Math.round(simulatedMs / (performance.now() - startedAt))} simulated seconds a second, for five nodes on one core`,
  );
  return runs.every((run) => !run.failure);
}

async function main(): Promise<boolean> {
  const { values } = parseArgs({
    options: {
      from: { type: "string", default: "1" },
      seeds: { type: "string", default: String(seedsForAllPaths) },
      "keep-going": { type: "boolean", default: false },
      replay: { type: "string" },
      speed: { type: "boolean" },
    },
  });
  const whole = (flag: string, text: string) => {
    if (!/^[1-9]\d{0,8}$/.test(text)) throw new TypeError(`--${flag} takes a whole number from 1, not ${text}`);
    return Number(text);
  };
  if (values.speed) return measureSpeed();
  if (!values.replay) return sweep(whole("from", values.from), whole("seeds", values.seeds), values["keep-going"]);
  const run = await simulate(whole("replay", values.replay));
  console.log(describe(run, run.trace.length));
  return !run.failure;
}

if (isMainThread) {
  process.exitCode = await main().then(
    (passed) => (passed ? 0 : 1),
    (error) => {
      console.error(`${error.message}\n${usage}`);
      return 2;
    },
  );
}
