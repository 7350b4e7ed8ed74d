// Builds what the package ships. npm runs this for `npm pack`, and in its clone when it installs from a git URL.
import { execFileSync, execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { basename } from "node:path";

// pnpm runs it after every install in a checkout too, where `pnpm build` does the building.
const { npm_execpath: manager = "", npm_command: command } = process.env;
if (basename(manager).startsWith("pnpm") && command !== "pack" && command !== "publish") process.exit();

// `npm pack` prints the tarball's name on standard output, and scripts read it there.
const stdio = ["ignore", 2, 2];

if (!existsSync("libs/api/node_modules")) {
  // npm cannot link the workspace. If it has installed the root's dependencies, addon included, they stay as they are.
  const filter = existsSync("node_modules/esbuild") ? '--filter "!quorate"' : "";
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_config_(global|location|prefix|dry_run|force)$/i.test(name)),
  );
  execSync(`npx --yes pnpm@10 install --frozen-lockfile --ignore-scripts --prod=false ${filter}`, { stdio, env });
}

execFileSync(process.execPath, ["scripts/build.mjs"], { stdio });
const { buildSdkTypes } = await import("./build-sdk.mjs");
await buildSdkTypes(`${process.cwd()}/dist`);
