import { execFile, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { repositoryRoot } from "../harness/index.ts";

export const run = promisify(execFile);

export function pathOf(program: string): string {
  return spawnSync("sh", ["-c", 'command -v "$1"', "sh", program], { encoding: "utf8" }).stdout.trim();
}

/** Whether a test that needs these programs must be skipped. In CI it never is, so a missing one fails. */
export function lacks(...programs: string[]): boolean {
  const missing = programs.filter((program) => !pathOf(program));
  if (missing.length === 0 || process.env.CI) return false;
  console.warn(`skipping tests that need ${missing.join(" and ")} on PATH`);
  return true;
}

export function lacksRoot(): boolean {
  if (process.getuid?.() === 0 || process.env.CI) return false;
  console.warn("skipping tests that need root, to make namespaces");
  return true;
}

/** Copies the checkout as a fresh clone would have it, edits included: no node_modules and no dist. */
export async function copySources(target: string): Promise<void> {
  const { stdout } = await run("git", ["ls-files", "-z", "-co", "--exclude-standard"], { cwd: repositoryRoot });
  for (const file of stdout.split("\0").filter(Boolean)) {
    if (existsSync(join(repositoryRoot, file))) cpSync(join(repositoryRoot, file), join(target, file));
  }
}

/**
 * The environment of a user's `npm`, with one piece of help: better-sqlite3's installer finds the checkout's compiled
 * addon as its prebuilt binary. Without that it downloads one, or compiles for minutes on each install.
 */
export async function npmEnvironment(scratch: string): Promise<NodeJS.ProcessEnv> {
  const addon = join(repositoryRoot, "node_modules/better-sqlite3");
  const { version } = JSON.parse(readFileSync(join(addon, "package.json"), "utf8"));
  const prebuilds = join(scratch, "prebuilds");
  mkdirSync(prebuilds);
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  await run("tar", ["-czf", join(prebuilds, name), "build/Release/better_sqlite3.node"], { cwd: addon });

  const ofThisRun =
    /^(QUORATE_|NODE_PATH$|NODE_ENV$|npm_(command|execpath|lifecycle|package|config_(user_agent|verify)))/;
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([variable]) => !ofThisRun.test(variable))),
    npm_config_better_sqlite3_local_prebuilds: prebuilds,
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };
}

/** Installs the npm that blocks install scripts and git URLs by default. Gives the directory of its commands. */
export async function installNpm12(prefix: string, env: NodeJS.ProcessEnv): Promise<string> {
  await run("npm", ["install", "--prefix", prefix, "npm@12"], { env });
  return join(prefix, "node_modules/.bin");
}
