import { randomInt } from "node:crypto";
import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cleanUpOnExit, positive, readFlags } from "../bench/arguments.ts";
import { runFaults } from "./run.ts";
import type { Tally } from "./scene.ts";

const flags = readFlags("usage: pnpm faults [--minutes N] [--seed S]", {
  minutes: { type: "string", default: "10" },
  seed: { type: "string", default: String(randomInt(1e9)) },
});
const minutes = positive("minutes", flags.minutes);
const leastPerMinute = { faults: 10, changes: 20 };

/** A transfer moves the leadership, and leaves the roster as it was. */
function rosterChanges(changes: Tally): number {
  return changes.total - (changes.counts.get("transfer") ?? 0);
}

const journal = join(tmpdir(), `quorate-faults-${process.pid}.log`);
cleanUpOnExit();
console.log(`seed ${flags.seed}, ${minutes} min`);
let reportAt = 30;
const report = await runFaults(flags.seed, ({ seconds, faults, changes, writes }) => {
  if (seconds >= reportAt) {
    console.log(
      `${reportAt} s: ${faults.total} faults, ${rosterChanges(changes)} roster changes, ${writes.total} writes`,
    );
    reportAt += 30;
  }
  return seconds >= minutes * 60;
});

const { problems, faults, changes } = report;
console.log(`faults:    ${faults}\nchanges:   ${changes}\ncommands:  ${report.commands}\nwrites:    ${report.writes}`);
console.log(`leases:    ${report.leases}`);
for (const [what, count, least] of [
  ["faults", faults.total, Math.floor(leastPerMinute.faults * minutes)],
  ["roster changes", rosterChanges(changes), Math.floor(leastPerMinute.changes * minutes)],
] as const) {
  if (problems.length === 0 && count < least) problems.push(`only ${count} ${what}, and the run needs ${least}`);
}

if (problems.length === 0) {
  console.log(
    "passed: nothing acknowledged lost, nothing refused present, audit chain whole, one holder a lease, no unplanned exit",
  );
} else {
  writeFileSync(journal, `${report.journal.join("\n")}\n`);
  for (const problem of problems.slice(0, 20)) console.error(`FAILED: ${problem}`);
  console.error(`problems: ${problems.length}; every fault, command and log line is in ${journal}`);
  process.exitCode = 1;
}
