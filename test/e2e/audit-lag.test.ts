import { execFileSync, spawnSync } from "node:child_process";
import { MembershipService } from "@quorate/api/v1/membership";
import { expect, test } from "vitest";
import { eventually, testCluster } from "./harness/vitest.ts";

async function caughtUpCluster() {
  const cluster = await testCluster({ nodes: 1 });
  await expectCaughtUp(cluster);
  return cluster;
}

async function commit(cluster, count) {
  for (let zone = 0; zone < count; zone++)
    await cluster.client.membership.updateMember({ name: "n1", zone: `z${zone}` });
}

async function expectCaughtUp(cluster) {
  await eventually(async () => {
    const { warnings } = await cluster.status();
    expect(warnings).toEqual([]);
    expect(await cluster.cli("audit", "list")).toMatchObject({ status: 0, stderr: "" });
  });
}

async function expectBoth(cluster, words, fields) {
  const commands = [["status"], ["audit", "list"]];
  for (const command of commands) {
    const [text, { json }] = await Promise.all([cluster.cli(...command), cluster.json(...command)]);
    expect(text.stdout + text.stderr).toMatch(words);
    expect(json.auditSink).toMatchObject({ ...fields, problem: expect.stringMatching(words) });
  }
}

test("status, its watch and a listing say how far behind a stopped sink is", async () => {
  const cluster = await caughtUpCluster();
  const statuses = cluster.raw(MembershipService).watchStatus({})[Symbol.asyncIterator]();
  await statuses.next();
  await cluster.sink.stop();
  await commit(cluster, 3);
  await expectBoth(cluster, /up to 3 records behind: .* does not answer/, { answering: false, recordsBehind: "3" });
  await eventually(async () => /3 records behind/.test((await statuses.next()).value.status.warnings.join()));

  await cluster.authority.restart();
  const { auditSink } = await cluster.status();
  expect([auditSink.recordsBehind, auditSink.problem]).toEqual([undefined, expect.stringContaining("unknown number")]);
  await cluster.sink.start();
  await expectCaughtUp(cluster);
});

test("they say so of a sink whose writes fail, with the cause, and it catches up once there is room", async ({
  skip,
}) => {
  skip(!process.env.CI && spawnSync("prlimit", ["--version"]).status !== 0, "prlimit is not on PATH");
  const cluster = await caughtUpCluster();
  const limitFiles = (bytes) => execFileSync("prlimit", [`--pid=${cluster.sink.pid}`, `--fsize=${bytes}:`]);
  limitFiles(1);
  await commit(cluster, 2);
  await expect(cluster.raw(MembershipService, { token: "" }).getPolicy({})).rejects.toThrow();
  const fields = { answering: true, sequence: "1", recordsBehind: "2", reportsWaiting: "1" };
  await expectBoth(cluster, /2 records behind.* cannot write to its database \(disk I\/O error/, fields);

  limitFiles("unlimited");
  await expectCaughtUp(cluster);
  const { records } = await cluster.client.audit.listRecords({});
  expect(records.map(({ result }) => result)).toEqual(["committed", "committed", "committed", "denied"]);
  expect(await cluster.client.audit.verifyChain({})).toMatchObject({ intact: true, compared: true });
});
