// Usage: node scripts/run.mjs test/released/write-fixtures.ts DIRECTORY
// Has the released build write one of each stored format, and say what it reads from them.
import assert from "node:assert/strict";
import { cpSync, createReadStream, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { type Cluster, eventually, startCluster } from "../e2e/harness/index.ts";
import { manual } from "../e2e/roster/support.ts";
import { buildRelease } from "./build.ts";
import { makeHistory } from "./history.ts";
import { importReleased } from "./internals.ts";

if (!process.argv[2]) throw new Error("name a directory that does not exist yet");
const out = resolve(process.argv[2]);
mkdirSync(out);
mkdirSync(join(out, "expected"));
const release = buildRelease();

/** The released build carries unknown fields along in its state, though nothing ever reads them. */
function expectThat(name: string, value: unknown): void {
  const text = JSON.stringify(value, (field, each) => (field === "$unknown" ? undefined : each));
  writeFileSync(join(out, "expected", `${name}.json`), `${text}\n`);
}

async function writeFiles(cluster: Cluster): Promise<void> {
  const json = async (...args: string[]) => {
    const { status, stdout, stderr } = await cluster.cli(...args);
    if (status !== 0) throw new Error(`quorate ${args.join(" ")}: ${stdout}${stderr}`);
    return stdout;
  };
  const node = cluster.process("n1");
  const credentials = join(cluster.local.credentials, "authority");
  const limits = ["--scope", "ownership:read", "--prefix", "tenant/", "--expires", "2099-01-31"];
  await json("token", "create", "tenant", ...limits, "--credentials", credentials);
  cpSync(join(credentials, "principals.json"), join(out, "principals.json"));
  expectThat("principals", JSON.parse(await json("token", "list", "--credentials", credentials, "--json")));

  // With one snapshot the log is still whole, so the state can be reached from either.
  await makeHistory(cluster, "early");
  await node.restart(["--snapshot-log-bytes", "3000"]);
  await eventually(() => node.logs.some((line) => line.includes("took a snapshot")));
  await node.restart();
  await makeHistory(cluster, "late");
  await json("backup", join(out, "backup"));
  await json("audit", "verify");
  expectThat("records", JSON.parse(await json("audit", "list", "--json")));

  // The node stops first, so that the waiters keep their places.
  for (const service of [node, cluster.sink]) {
    await service.stop();
    cpSync(service.dataDir, join(out, service === node ? "node" : "sink"), { recursive: true });
  }
  writeFileSync(join(out, "report.json"), await json("recover", "inspect", "--data-dir", node.dataDir));
  const plan = await json("recover", "plan", join(out, "report.json"), "--out", join(cluster.dir, "peers"), "--json");
  expectThat("plan", JSON.parse(plan));
}

async function dumpState(dataDir: string): Promise<void> {
  const { dump, openDisk, readBackup, survey } = await importReleased(
    release,
    `export { readBackup, survey } from "@quorate/node/logic";
     export { openDisk } from "@quorate/storage";
     export { dump } from "../../libs/state/src/testing/machine.ts";`,
  );
  const disk = await openDisk(dataDir, new URL("disk-worker.mjs", pathToFileURL(release.program)));
  const state = dump((await survey(disk, console)).state);
  await disk.close();
  const backup = await readBackup(createReadStream(join(out, "backup")), "backup");
  assert.deepEqual(dump(backup.state), state, "an entry was applied after the backup");
  expectThat("state", state);
}

const cluster = await startCluster({ nodes: 1, policy: manual, program: release.program });
try {
  await writeFiles(cluster);
  await dumpState(cluster.process("n1").dataDir);
} finally {
  await cluster.close();
}
