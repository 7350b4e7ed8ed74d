// Builds what the package ships. npm runs this for `npm pack`, and in its clone when it installs from a git URL.
import { execFileSync, execSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";

// pnpm runs it after every install in a checkout too, where `pnpm build` does the building.
const { npm_execpath: manager = "", npm_command: command } = process.env;
if (basename(manager).startsWith("pnpm") && command !== "pack" && command !== "publish") process.exit();

// `npm pack` prints the tarball's name on standard output, and scripts read it there.
const stdio = ["ignore", 2, 2];

if (existsSync("libs/api/node_modules")) {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio });
  const { buildSdkTypes } = await import("./build-sdk.mjs");
  await buildSdkTypes(resolve("dist"));
} else {
  buildInCopy();
}

/**
 * Only pnpm can link the workspace. Bundling needs no compiled SQLite, so the install skips that, and it happens in a
 * copy so that the checkout is not left with an addon that does not load.
 */
function buildInCopy() {
  const cwd = mkdtempSync(join(tmpdir(), "quorate-build-"));
  const ofOuterInstall = /^npm_(execpath|config_(global|location|prefix|local_prefix|dry_run|force))$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !ofOuterInstall.test(name)));
  try {
    cpSync(".", cwd, {
      recursive: true,
      filter: (path) => !/^(node_modules|dist|\.git|\.tools)$/.test(basename(path)),
    });
    execSync("npx --yes pnpm@10 install --frozen-lockfile --ignore-scripts --prod=false", { cwd, env, stdio });
    execFileSync(process.execPath, ["scripts/prepare.mjs"], { cwd, env, stdio });
    cpSync(join(cwd, "dist"), "dist", { recursive: true });
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
