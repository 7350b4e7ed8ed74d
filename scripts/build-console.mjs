import { cp } from "node:fs/promises";
import { join } from "node:path";
import { buildManual } from "./build-manual.mjs";
import { root } from "./bundle.mjs";
import { buildNoting } from "./notices.mjs";

/** Writes the console, and the manual that it links to, to `console/` under `outdir`, where the authority serves them from. */
export async function buildConsole(outdir) {
  const target = join(outdir, "console");
  await cp(join(root, "console/static"), target, { recursive: true });
  await buildManual(join(target, "docs"));
  await buildNoting({
    entryPoints: [
      { in: "console/src/main.tsx", out: "app" },
      { in: "console/src/styles/index.css", out: "app" },
    ],
    outdir: target,
    absWorkingDir: root,
    bundle: true,
    minify: true,
    format: "esm",
    target: ["chrome111", "firefox121", "safari17"],
    logLevel: "warning",
  });
}
