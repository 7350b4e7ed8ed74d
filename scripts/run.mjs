// Usage: node scripts/run.mjs FILE.ts [ARGS...]. Bundles a TypeScript entry point and runs it in this process.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { bundle, root } from "./bundle.mjs";

const [file, ...args] = process.argv.slice(2);
if (!file) {
  console.error("usage: node scripts/run.mjs FILE.ts [ARGS...]");
  process.exit(2);
}

const cache = join(root, "node_modules/.cache");
mkdirSync(cache, { recursive: true });
const outdir = mkdtempSync(join(cache, "run-"));
process.on("exit", () => rmSync(outdir, { recursive: true, force: true }));

await bundle({ main: resolve(file) }, outdir, { sourcemap: "linked", sourcesContent: false }).catch((error) => {
  if (!error.errors) throw error;
  process.exit(1);
});

// The program sees itself as the main script, so it can start copies of itself from process.argv[1].
const main = join(outdir, "main.mjs");
process.argv = [process.argv[0], main, ...args];
process.setSourceMapsEnabled(true);
await import(pathToFileURL(main).href);
