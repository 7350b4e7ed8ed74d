import { execFile, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { TestContext } from "vitest";
import { type Cluster, repositoryRoot } from "../harness/index.ts";

const run = promisify(execFile);

export const python = process.env.PYTHON ?? "python3";

/** Generates the Python client, and gives the environment in which an example finds that and the cluster. */
export async function pythonEnvironment(cluster: Cluster, skip: TestContext["skip"]): Promise<NodeJS.ProcessEnv> {
  const usable = spawnSync(python, ["-c", "import grpc, grpc_tools"]).status === 0;
  skip(!usable && !process.env.CI, `${python} lacks grpcio or grpcio-tools: set PYTHON to one that has them`);

  const out = mkdtempSync(join(cluster.dir, "python-"));
  // The compiler inside Debian's grpc_tools is too old to parse `optional`, so buf does the parsing.
  const parsed = join(out, "protos.binpb");
  await run("node_modules/.bin/buf", ["build", "--as-file-descriptor-set", "-o", parsed], { cwd: repositoryRoot });
  const protos = readdirSync(join(repositoryRoot, "proto/quorate/v1")).map((name) => `quorate/v1/${name}`);
  const protoc = "import sys, grpc_tools.protoc as p; sys.exit(p.main(sys.argv))";
  const flags = [`--descriptor_set_in=${parsed}`, "--python_out=.", "--grpc_python_out=."];
  await run(python, ["-c", protoc, ...flags, ...protos], { cwd: out });
  return { ...process.env, PYTHONPATH: out, QUORATE_URL: cluster.url, QUORATE_TOKEN: cluster.token };
}
