import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { quorate as runQuorate } from "../e2e/harness/index.ts";
import { cleanUpOnExit, positive, quit, readFlags } from "./arguments.ts";
import { toChart } from "./chart.ts";
import { warmUp } from "./load.ts";
import { machine, toMarkdown } from "./markdown.ts";
import { acrossRuns, type Result } from "./results.ts";
import { failoverRows } from "./rows/failover.ts";
import { farRows, roundTripMs } from "./rows/far.ts";
import { lockRows } from "./rows/locks.ts";
import { membershipRows } from "./rows/membership.ts";
import type { Pair, PeerRow, Settings } from "./rows/row.ts";
import { soloRows } from "./rows/solo.ts";
import { throughputRows } from "./rows/throughput.ts";
import { Etcd } from "./systems/etcd.ts";
import { Quorate } from "./systems/quorate.ts";
import { dismissUnaryCallers, isUnaryCaller, serveOrders } from "./unary-callers.ts";

if (isUnaryCaller) await serveOrders();

// Each group gets new clusters, so that no row pays for the log that another group left.
const groups = [failoverRows, membershipRows, throughputRows, lockRows, farRows];
const names = [...groups, soloRows].flatMap((rows) => Object.keys(rows));

const usage = `usage: pnpm bench [options]
  --rows A,B        only these: ${names.join(", ")}
  --rounds N        for every row (default: 3 to 7, by row)
  --runs N          whole runs, of which the median is reported (default: 1)
  --seconds N       the length of a round of load (default: 1.5)
  --soak            add the soak to the default rows
  --soak-minutes N  its length (default: 10)
  --json FILE       also write the results, with every sample
  --svg FILE        also write a chart`;

const flags = readFlags(usage, {
  rows: { type: "string" },
  rounds: { type: "string" },
  runs: { type: "string", default: "1" },
  seconds: { type: "string", default: "1.5" },
  soak: { type: "boolean" },
  "soak-minutes": { type: "string", default: "10" },
  json: { type: "string" },
  svg: { type: "string" },
});
const settings: Settings = {
  rounds: flags.rounds === undefined ? undefined : Math.ceil(positive("rounds", flags.rounds)),
  seconds: positive("seconds", flags.seconds),
  soakMinutes: positive("soak-minutes", flags["soak-minutes"]),
};
const runCount = Math.ceil(positive("runs", flags.runs));
const chosen = new Set(flags.rows?.split(",").map((name) => name.trim()) ?? names.filter((name) => name !== "soak"));
if (flags.soak) chosen.add("soak");
for (const name of chosen)
  if (!names.includes(name)) quit(`there is no row "${name}": choose from ${names.join(", ")}`);
for (const file of [flags.json, flags.svg]) if (file && !existsSync(dirname(file))) quit(`no directory for ${file}`);
if (process.platform !== "linux") quit("the benchmark reads CPU time and memory from /proc, so it needs Linux");

cleanUpOnExit();
const versions = [`Quorate ${(await runQuorate(["--version"])).stdout.trim()}`];
if ([...chosen].some((name) => !(name in soloRows))) {
  const version = spawnSync("etcd", ["--version"], { encoding: "utf8" }).stdout?.match(/Version: (\S+)/)?.[1];
  versions.push(`etcd ${version ?? quit("etcd is not on PATH: install it (on Debian, the package etcd-server)")}`);
}

const runs: Result[][] = [];

/** A row that breaks is reported, and costs none of the others. */
async function attempt(name: string, run: () => Promise<Result[]>): Promise<boolean> {
  const start = performance.now();
  try {
    runs.at(-1).push(...(await run()));
    console.error(`${name}: done in ${Math.round((performance.now() - start) / 1000)} s`);
    return true;
  } catch (error) {
    console.error(`${name}: FAILED: ${(error as Error).message}`);
    process.exitCode = 1;
    return false;
  }
}

async function runGroup(rows: Record<string, PeerRow>): Promise<void> {
  const open: Partial<{ -readonly [Side in keyof Pair]: Pair[Side] }> = {};
  const close = async (): Promise<void> => {
    dismissUnaryCallers();
    await Promise.all([open.quorate?.close(), open.etcd?.close()]);
    delete open.quorate;
    delete open.etcd;
  };
  for (const [name, row] of Object.entries(rows).filter(([name]) => chosen.has(name))) {
    const passed = await attempt(name, async () => {
      if (!open.etcd || !open.quorate) {
        const proxies = rows === farRows;
        open.etcd = await Etcd.start({ proxies });
        open.quorate = await Quorate.start({ proxies });
        for (const system of [open.etcd, open.quorate]) await warmUp(system);
        if (proxies) for (const { network } of [open.etcd, open.quorate.cluster]) network.delayPeers(roundTripMs / 2);
      }
      return row({ quorate: open.quorate, etcd: open.etcd }, settings);
    });
    if (!passed) await close();
  }
  await close();
}

while (runs.length < runCount) {
  runs.push([]);
  for (const rows of groups) await runGroup(rows);
  for (const [name, row] of Object.entries(soloRows)) if (chosen.has(name)) await attempt(name, () => row(settings));
}
const results = runCount > 1 ? acrossRuns(runs) : runs[0];

console.log(`\n${versions.join(", ")}. ${machine()}.\n\n${toMarkdown(results)}`);
if (flags.svg) writeFileSync(flags.svg, toChart(results));
if (flags.json) {
  writeFileSync(flags.json, `${JSON.stringify({ versions, machine: machine(), settings, results }, null, 2)}\n`);
}
