import { positive, readFlags } from "../bench/arguments.ts";
import { damageCases } from "./damage.ts";

const flags = readFlags("usage: pnpm damage [--from SEED] [--cases N]", {
  from: { type: "string", default: "1" },
  cases: { type: "string", default: "1000" },
});
const count = positive("cases", flags.cases);
const tally = new Map<string, number>();
for await (const { file, harm, outcome } of damageCases(positive("from", flags.from), count)) {
  const kind = `${file.padEnd(16)} ${harm.padEnd(15)} ${outcome}`;
  tally.set(kind, (tally.get(kind) ?? 0) + 1);
}
for (const [kind, cases] of [...tally].sort()) console.log(`${String(cases).padStart(6)}  ${kind}`);
console.log(`${count} cases passed: each was harmless or noticed, no write was lost, and no intact node stopped`);
