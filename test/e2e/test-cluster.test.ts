import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { processesWith } from "./cli/processes.ts";
import { bundlePath, eventually } from "./harness/index.ts";

const entry = pathToFileURL(join(dirname(bundlePath()), "testing.mjs")).href;
const { startCluster } = await import(entry);

/** Stands for a test runner. Its cluster's processes all have `directory` in their command lines. */
function runner(script: string) {
  const directory = mkdtempSync(join(tmpdir(), "quorate-runner-"));
  const source = `const { startCluster } = await import(${JSON.stringify(entry)}); ${script}`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", source], {
    env: { ...process.env, TMPDIR: directory },
    stdio: ["ignore", "pipe", "inherit"],
    detached: true,
  });
  onTestFinished(() => {
    child.kill("SIGKILL");
    rmSync(directory, { recursive: true, force: true });
  });
  const nothingLeft = () =>
    eventually(() => expect([...processesWith(directory), ...readdirSync(directory)]).toEqual([]));
  return { child, directory, nothingLeft };
}

test("a lease outlives a killed leader, and is lost when it is expired", async () => {
  const cluster = await startCluster({ nodes: 3 });
  onTestFinished(() => cluster.close());
  const client = cluster.client();
  const before = await client.membership.getStatus({});
  const { lease } = await client.ownership.acquireLease({ name: "job", holder: "a", ttl: { seconds: 60n } });
  await cluster.killLeader();
  const after = await client.membership.getStatus({});
  expect([after.leader === before.leader, after.failureTolerance]).toEqual([false, 1]);
  expect(await client.ownership.checkLease({ name: "job", epoch: lease.epoch })).toMatchObject({ current: true });

  const next = cluster.client().acquire("job", { ttl: 3000 });
  await cluster.expireLease("job");
  const { epoch, signal } = await next;
  expect(epoch).toBeGreaterThan(lease.epoch);
  await Promise.all([once(signal, "abort"), cluster.expireLease("job")]);
  expect(signal.reason).toMatchObject({ reason: "LEASE_LOST" });
});

test("one node comes back with its data, serves at its URL, and stops when it is closed", async () => {
  const cluster = await startCluster();
  onTestFinished(() => cluster.close());
  await cluster.client().ownership.putRecord({ name: "kept", value: Buffer.from("a") });
  await cluster.killLeader();
  const get = () =>
    fetch(`${cluster.url}/quorate.v1.OwnershipService/GetRecord`, {
      method: "POST",
      headers: { authorization: `Bearer ${cluster.token}`, "content-type": "application/json" },
      body: '{"name": "kept"}',
    });
  expect(await (await get()).json()).toMatchObject({ record: { value: "YQ==" } });
  await cluster.close();
  await expect(get()).rejects.toThrow();
  expect(() => cluster.client()).toThrow("closed");
  await expect(startCluster({ nodes: 10 })).rejects.toThrow("from 1 to 9");
});

test("a cluster that nobody closes lets its runner exit, and goes with it", async () => {
  const { child, nothingLeft } = runner("await (await startCluster()).client().ownership.listKeys({});");
  expect(await once(child, "exit")).toEqual([0, null]);
  await nothingLeft();
});

test.each([
  ["its runner", 1],
  ["its runner's whole process group", -1],
])("no process or file is left once %s gets SIGKILL", async (_, sign) => {
  const { child, directory, nothingLeft } = runner("await startCluster(); console.log(); setInterval(() => {}, 1000);");
  await once(child.stdout, "data");
  expect(processesWith(directory)).toHaveLength(3);
  process.kill(sign * child.pid, "SIGKILL");
  await nothingLeft();
});

test("no process or file is left by a runner that is killed while its cluster starts", async () => {
  const { child, directory, nothingLeft } = runner("await startCluster(); setInterval(() => {}, 1000);");
  await eventually(() => processesWith(directory).length === 3, { intervalMs: 5 });
  child.kill("SIGKILL");
  await nothingLeft();
});
