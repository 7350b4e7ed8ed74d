import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { bundlePath, eventually, sharedCluster } from "../harness/vitest.ts";

const shared = sharedCluster({ nodes: 1, audit: false });

it("writes to standard output what a dry run of restore then describes, unless it is cut short", async () => {
  const { client, dir, url, token } = shared();
  await client.ownership.assignKey({ key: "k", home: "n1" });
  await client.ownership.putRecord({ name: "r", value: Buffer.from("v") });
  const env = { ...process.env, QUORATE_URL: url, QUORATE_TOKEN: token };
  const { status, stdout } = spawnSync(process.execPath, [bundlePath(), "backup", "-"], { env, cwd: dir });
  const file = join(dir, "piped");
  writeFileSync(file, stdout);
  const before = readdirSync(dir);
  expect([status, before.includes("-")]).toEqual([0, false]);
  expect((await shared().json("restore", file, "--dry-run")).json).toMatchObject({
    keys: 1,
    records: 1,
    members: [{ name: "n1", voter: true }],
  });
  writeFileSync(file, stdout.subarray(0, -1));
  expect(await shared().cli("restore", file, "--dry-run")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("damaged or cut short"),
  });
  expect([(await shared().cli("restore", file)).status, readdirSync(dir)]).toEqual([2, before]);
});

it("keeps the newest on a schedule, drops none while it fails, and touches no other file", async () => {
  const cluster = shared();
  const directory = join(cluster.dir, "backups");
  const strangers = ["notes.txt", "quorate-20200101T000000.000Z-0123abcd.backup"];
  mkdirSync(directory);
  for (const name of strangers) writeFileSync(join(directory, name), "");
  const own = () => readdirSync(directory).filter((name) => name.endsWith(".backup") && !strangers.includes(name));
  const metrics = await cluster.ports.take();
  const schedule = cluster.cli(
    "backup",
    directory,
    "--every",
    "1s",
    "--keep",
    "2",
    "--timeout",
    "1s",
    "--metrics-listen",
    metrics,
  );
  const ready = async () => (await fetch(`http://${metrics}/readyz`)).status;
  await eventually(() => schedule.output.stdout.includes('"dropped":1'));

  await cluster.process("n1").kill();
  await eventually(async () => (await ready()) === 503);
  const kept = own();
  await eventually(() => schedule.output.stdout.split("the last backup failed").length > 2);
  expect([own(), kept.length]).toEqual([kept, 2]);
  await cluster.process("n1").start();
  await eventually(async () => (await ready()) === 200 && !own().includes(kept[0]));
  const [, saved] = /^quorate_backup_saved_timestamp_seconds (\S+)/m.exec(
    await (await fetch(`http://${metrics}/metrics`)).text(),
  );
  expect(Number(saved)).toBeGreaterThan(Date.now() / 1000 - 90);
  schedule.child.kill("SIGTERM");
  expect((await schedule).status).toBe(0);
  expect(readdirSync(directory).sort()).toEqual([...strangers, ...own()]);

  // A restart waits for its turn.
  const newest = own().at(-1);
  const again = cluster.cli("backup", directory, "--every", "1h", "--keep", "1");
  await eventually(() => again.output.stdout.includes("keeping backups"));
  expect((await cluster.cli("restore", join(directory, newest), "--dry-run")).status).toBe(0);
  expect([own().at(-1), readFileSync(join(directory, strangers[1]), "utf8")]).toEqual([newest, ""]);
});

it("clears away what killed attempts left, even while no backup succeeds", async () => {
  const directory = join(shared().dir, "killed");
  const stamp = (ageMs) => new Date(Date.now() - ageMs).toISOString().replace(/[-:]/g, "");
  const partials = [1000, 2000, 3000].map((ageMs) => `quorate-${stamp(ageMs)}.partial`);
  mkdirSync(directory);
  for (const name of partials) writeFileSync(join(directory, name), "");
  const tokenFile = join(shared().dir, "unknown.token");
  writeFileSync(tokenFile, "unknown");
  const { status } = await shared().cli("backup", directory, "--keep", "2", "--token-file", tokenFile);
  expect([status, readdirSync(directory)]).toEqual([1, [partials[0]]]);
});
