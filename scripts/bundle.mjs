import { mkdir, readdir, rename, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildNoting } from "./notices.mjs";

export const root = fileURLToPath(new URL("..", import.meta.url));

// The bundled CommonJS packages call require(), which an ES module lacks.
const banner = `import { createRequire as __createRequire } from "node:module";
const require = __createRequire(import.meta.url);`;

async function findWorkers() {
  const packages = ["cli"];
  for (const group of ["libs", "services"]) {
    packages.push(...(await readdir(join(root, group))).map((name) => join(group, name)));
  }
  const workers = {};
  for (const source of packages.map((name) => join(root, name, "src"))) {
    const files = await readdir(source, { recursive: true }).catch(() => []);
    for (const file of files.filter((name) => name.endsWith("-worker.ts") && !name.includes("testing"))) {
      workers[basename(file, ".ts")] = join(source, file);
    }
  }
  return workers;
}

/**
 * Bundles `entries` (name to file) and every `*-worker.ts` into `outdir`, and returns the paths written.
 * Each dynamic import becomes a chunk of its own, so a process loads only the code that it runs. Chunks lie
 * beside the entries, so `new URL("./disk-worker.mjs", import.meta.url)` holds in any of them.
 */
export async function bundle(entries, outdir, options = {}) {
  const { outputFiles } = await buildNoting({
    entryPoints: { ...(await findWorkers()), ...entries },
    outdir,
    absWorkingDir: root,
    outExtension: { ".js": ".mjs" },
    chunkNames: "chunk-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    // The `main` of jsonc-parser is UMD, whose requires a bundler cannot follow.
    mainFields: ["module", "main"],
    target: "node20",
    external: ["better-sqlite3"],
    banner: { js: banner },
    logLevel: "warning",
    write: false,
    ...options,
  });
  await mkdir(outdir, { recursive: true });
  // Chunks go first and each file is renamed into place, so a process that starts meanwhile sees a whole build.
  const isChunk = (file) => Number(basename(file.path).startsWith("chunk-"));
  for (const file of outputFiles.toSorted((a, b) => isChunk(b) - isChunk(a))) {
    const partial = `${file.path}.${process.pid}.tmp`;
    await writeFile(partial, file.contents, { mode: file.text.startsWith("#!") ? 0o755 : 0o644 });
    await rename(partial, file.path);
  }
  return outputFiles.map((file) => file.path);
}
