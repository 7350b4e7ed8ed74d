// Usage: node scripts/build.mjs [DIRECTORY]. Writes quorate.mjs, its chunks and its workers, to dist/ by default.
import { existsSync } from "node:fs";
import { readdir, rm, symlink } from "node:fs/promises";
import { join, resolve } from "node:path";
import { buildConsole } from "./build-console.mjs";
import { buildSdk } from "./build-sdk.mjs";
import { buildTesting, testingPrograms } from "./build-testing.mjs";
import { bundle, root } from "./bundle.mjs";
import { writeNotices } from "./notices.mjs";

const outdir = resolve(process.argv[2] ?? join(root, "dist"));
// esbuild has already printed what went wrong.
const written = await bundle({ quorate: join(root, "cli/src/main.ts"), ...testingPrograms }, outdir).catch((error) => {
  if (!error.errors) throw error;
  process.exit(1);
});
await buildConsole(outdir);
await buildSdk(outdir);
await buildTesting(outdir);
await writeNotices(outdir);

for (const name of await readdir(outdir)) {
  const path = join(outdir, name);
  if (/^chunk-\w+\.mjs$/.test(name) && !written.includes(path)) await rm(path, { force: true });
}

// better-sqlite3 is native and stays outside the bundle, so a build outside the checkout needs a way to it.
const modules = join(outdir, "node_modules");
if (!outdir.startsWith(root) && !existsSync(modules)) await symlink(join(root, "node_modules"), modules, "junction");
