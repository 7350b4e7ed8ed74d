import { execFile, spawnSync } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { repositoryRoot } from "../harness/vitest.ts";

const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
const namespaces = ["--mount", "--net", ...(process.getuid?.() === 0 ? [] : ["--map-root-user"])];

test("a name server that never answers delays no other name, and no service's stop", async ({ skip }) => {
  const usable = spawnSync("unshare", [...namespaces, "ip", "link", "set", "lo", "up"], { env }).status === 0;
  skip(!usable && !process.env.CI, "this needs `ip`, and the right to `unshare` a mount and a network namespace");
  const scenario = [process.execPath, "scripts/run.mjs", "test/e2e/names/scenario.ts"];
  const options = { env, cwd: repositoryRoot, timeout: 85_000 };
  const { stdout } = await promisify(execFile)("unshare", [...namespaces, ...scenario], options);
  expect(stdout.trim().split("\n")).toEqual([
    "a voter at localhost counts again",
    "a voter is found where its name now points",
    "an authority and a sink find the nodes",
    "every service stops, and leaves no process",
    "a name resolves behind 300 that are stuck",
  ]);
});
