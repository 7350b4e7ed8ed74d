import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative } from "node:path";
import { parseArgs } from "node:util";
import { type PlantedBug, plantedBugs } from "./bugs.ts";

// Usage: pnpm sim:bugs [--seeds N] [WORDS...]. Plants each bug, or those that the words name by area or in part, in a temporary
// build of the simulator, and runs seeds from 1 until one fails. Exits 1 if a bug survives.

const { values, positionals: words } = parseArgs({
  allowPositionals: true,
  options: { seeds: { type: "string", default: "5000" } },
});
const maxSeeds = values.seeds;
const root = process.cwd();
const { build } = createRequire(join(root, "package.json"))("esbuild");

function plant({ name, edits }: PlantedBug, path: string): string {
  let source = readFileSync(path, "utf8");
  for (const [file, before, after] of edits) {
    if (file !== relative(root, path)) continue;
    if (source.split(before).length !== 2) throw new Error(`cannot plant "${name}": ${file} has changed`);
    source = source.replace(before, () => after);
  }
  return source;
}

async function hunt(bug: PlantedBug, outfile: string): Promise<{ seed: string; caughtBy: string } | undefined> {
  const setup = (builder) =>
    builder.onLoad({ filter: /\.ts$/ }, ({ path }) => ({ contents: plant(bug, path), loader: "ts" }));
  await build({
    entryPoints: [join(root, "test/sim/main.ts")],
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    mainFields: ["module", "main"],
    logLevel: "error",
    plugins: [{ name: "plant", setup }],
  });
  const { stdout } = spawnSync(process.execPath, [outfile, "--seeds", maxSeeds], { encoding: "utf8" });
  const [, seed, caughtBy] = /^seed (\d+) FAILED: (?:Error: )?(?:broken invariant: )?([^:\n]+)/m.exec(stdout) ?? [];
  return seed && caughtBy ? { seed, caughtBy } : undefined;
}

const chosen = plantedBugs.filter(
  ({ area, name }) => words.length === 0 || words.some((word) => area === word || name.includes(word)),
);
// Inside the checkout, from where the simulator finds the released build.
const cache = join(root, "node_modules/.cache");
mkdirSync(cache, { recursive: true });
const directory = mkdtempSync(join(cache, "planted-"));
let caught = 0;
try {
  console.log("| Area | Planted bug | Caught by | Seeds |\n| --- | --- | --- | --- |");
  for (const bug of chosen) {
    const found = await hunt(bug, join(directory, "simulator.mjs"));
    console.log(`| ${bug.area} | ${bug.name} | ${found?.caughtBy ?? "SURVIVED"} | ${found?.seed ?? maxSeeds} |`);
    if (found) caught++;
  }
} finally {
  rmSync(directory, { recursive: true, force: true });
}
console.log(`${caught} of ${chosen.length} planted bugs caught`);
process.exitCode = chosen.length > 0 && caught === chosen.length ? 0 : 1;
