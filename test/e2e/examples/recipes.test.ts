import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, repositoryRoot, sharedCluster } from "../harness/vitest.ts";
import { exampleProject, killAfterTest } from "./support.ts";

const cluster = sharedCluster({ nodes: 1, audit: false });
const page = readFileSync(join(repositoryRoot, "docs/recipes.md"), "utf8");
const snippets = [...page.matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => [/^\/\/ (\S+)\n/.exec(code)?.[1], code]);

/** The page's files in a project. All its processes append to one file, so their lines are in their true order. */
function recipes() {
  const cwd = exampleProject();
  const output = join(cwd, "output");
  for (const [name, code] of snippets) writeFileSync(join(cwd, name), code);
  return {
    lines: () => readFileSync(output, "utf8").split("\n").slice(0, -1),
    start(...args) {
      const env = { ...process.env, QUORATE_URL: cluster().url, QUORATE_TOKEN: cluster().token };
      const stdout = openSync(output, "a");
      const child = killAfterTest(spawn(process.execPath, args, { cwd, env, stdio: ["ignore", stdout, "pipe"] }));
      closeSync(stdout);
      const stderr = child.stderr.toArray();
      const ended = once(child, "close").then(async ([status]) => ({ status, stderr: (await stderr).join("") }));
      return Object.assign(child, { ended });
    },
  };
}

const clean = { status: 0, stderr: "" };
const leaseOf = async (name) => (await cluster().client.ownership.getLease({ name })).lease;
const untilOneWaits = (name) => eventually(async () => (await leaseOf(name)).waiters.length === 1);
const expire = (lease) => cluster().client.ownership.revokeLease({ lease, now: true });

test("the page has no snippet that these tests leave out", () => {
  const names = ["connect", "candidate", "follow-leader", "report", "shards", "import-rows", "export"];
  expect(snippets.map(([name]) => name)).toEqual(names.map((name) => `${name}.mjs`));
});

test("leader election: a follower finds each leader in turn", async () => {
  const { start, lines } = recipes();
  const address = () => lines().at(-1).replace("the leader is at ", "");
  const untilLeads = ({ pid }) =>
    eventually(async () => expect(await (await fetch(address())).text()).toContain(`process ${pid} leads`));
  start("follow-leader.mjs");
  await eventually(() => expect(lines()).toEqual(["there is no leader"]));
  const first = start("candidate.mjs");
  await untilLeads(first);
  const firstAddress = address();
  const second = start("candidate.mjs");
  await untilOneWaits("api/leader");

  await expire("api/leader");
  await untilLeads(second);
  await untilOneWaits("api/leader");
  expect((await fetch(firstAddress)).status).toBe(503);

  second.kill("SIGTERM");
  await untilLeads(first);
  first.kill("SIGTERM");
  expect([await first.ended, await second.ended]).toEqual([clean, clean]);
  await eventually(() => expect(lines().at(-1)).toBe("there is no leader"));
});

test("singleton job: of three machines one does the work, and does the next day's too", async () => {
  const { start, lines } = recipes();
  expect(await Promise.all([1, 2, 3].map(() => start("report.mjs", "2027-01-31").ended))).toEqual([
    clean,
    clean,
    clean,
  ]);
  expect(await start("report.mjs", "2027-02-01").ended).toEqual(clean);
  expect(lines()).toEqual([
    "wrote the report for 2027-01-31",
    "2027-01-31 is done already",
    "2027-01-31 is done already",
    "wrote the report for 2027-02-01",
  ]);
});

test("sharded workers: each shard starts where its last owner stopped", async () => {
  const { start, lines } = recipes();
  const untilStarts = (count) => eventually(() => lines().filter((line) => line.includes("starts")).length === count);
  const a = start("shards.mjs", "worker-a");
  await untilStarts(12);
  const b = start("shards.mjs", "worker-b");
  await untilStarts(12 + 6);
  a.kill("SIGTERM");
  await untilStarts(12 + 6 + 6);
  b.kill("SIGTERM");
  expect([await a.ended, await b.ended]).toEqual([clean, clean]);
  for (let shard = 0; shard < 12; shard++) {
    const story = lines().flatMap((line) => line.split(`shard ${shard} `).slice(1));
    expect(story.join(", ")).toMatch(/^starts at 0, stops at ([1-9]\d*), starts at \1, stops at \d+$/);
  }
});

test("fenced checkpoint: a holder that wakes too late writes nothing", async () => {
  const { start, lines } = recipes();
  const untilMoreRows = (count = lines().length) => eventually(() => lines().length >= count + 3);
  const first = start("import-rows.mjs");
  await untilMoreRows();
  const second = start("import-rows.mjs");
  await untilOneWaits("import");
  first.kill("SIGSTOP");
  await expire("import");
  await untilMoreRows();
  first.kill("SIGCONT");
  expect(await first.ended).toMatchObject({ status: 1, stderr: expect.stringMatching(/STALE_EPOCH|LEASE_LOST/) });
  await untilMoreRows();
  second.kill("SIGKILL");
  await second.ended;
  const rows = lines().map((line) => Number(line.replace("imported row ", "")));
  expect(rows.toSorted((a, b) => a - b)).toEqual(rows.map((_, index) => index + 1));
});

test("limited concurrency: two processes run three exports at a time between them", async () => {
  const { start, lines } = recipes();
  expect(await Promise.all(["abcd", "efgh"].map((tables) => start("export.mjs", ...tables).ended))).toEqual([
    clean,
    clean,
  ]);
  let running = 0;
  const counts = lines().map((line) => (line.startsWith("started") ? ++running : --running));
  expect([counts.length, Math.max(...counts), running]).toEqual([16, 3, 0]);
});
