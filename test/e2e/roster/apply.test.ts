import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Health, Role } from "@quorate/api/v1/roster";
import { describe, expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { eventually, sharedCluster, testCluster } from "../harness/vitest.ts";
import { history, manual, refusal, untilHealth } from "./support.ts";

function save(cluster, name, content) {
  const path = join(cluster.dir, name);
  writeFileSync(path, typeof content === "string" ? content : stringify(content));
  return path;
}

const voter = ({ name, address }) => ({ name, address, role: "voter" });

/** Writes one after another until it is stopped, and any failure fails the test. */
function keepWriting(client) {
  const versions = [];
  let stopped = false;
  const done = (async () => {
    while (!stopped) {
      const { record } = await client.ownership.putRecord({
        name: "counter",
        value: Buffer.from(`${versions.length}`),
      });
      versions.push(record.version);
    }
  })();
  done.catch(() => {});
  return {
    async untilMore() {
      const count = versions.length;
      await Promise.race([done, eventually(() => versions.length > count + 5)]);
    },
    stop() {
      stopped = true;
      return done.then(() => versions);
    },
  };
}

it("moves five voters to five new machines under writes and leases, though the CLI is killed half way", async () => {
  const cluster = await testCluster({ nodes: 5, proxies: true });
  const { client } = cluster;
  const old = await cluster.voters();
  const fresh = await Promise.all(old.map((name) => cluster.startNode(name.replace("n", "m"))));
  const heirs = Object.fromEntries(old.map((name, at) => [name, fresh[at].name]));
  for (const home of old) await client.ownership.assignKey({ key: `of/${home}`, home });
  const leases = await Promise.all(Array.from({ length: 50 }, (_, at) => client.acquire(`job/${at}`, { ttl: 10_000 })));
  const writer = keepWriting(client);
  await writer.untilMore();
  const before = await cluster.status();
  const apply = ["apply", "-f", save(cluster, "roster.yaml", { members: fresh.map(voter), heirs }), "--prune"];

  // One learner needs slow round trips to catch up, which holds the command between its two steps.
  cluster.network.delay("m5", 150);
  const first = cluster.cli(...apply);
  for await (const { status } of client.membership.watchStatus({})) if (status.members.length === 10) break;
  cluster.process("m5").pause();
  first.child.kill("SIGKILL");
  await first;
  expect(await cluster.voters()).toEqual(old);
  const rival = { members: [{ name: "n1", address: cluster.process("n1").address, zone: "east" }] };
  expect((await cluster.json("apply", "-f", save(cluster, "rival.yaml", rival))).json.reason).toBe(
    "TRANSITION_IN_FLIGHT",
  );
  cluster.network.heal();
  cluster.process("m5").resume();

  const second = await cluster.json(...apply);
  expect(second).toMatchObject({ status: 0, json: { receipt: { oldVoters: old, newVoters: Object.values(heirs) } } });
  await eventually(async () => (await cluster.status()).leader.startsWith("m"));
  const records = (await history(cluster)).filter(({ command }) => command === "apply");
  await Promise.all(old.map((name) => cluster.process(name).kill()));
  await writer.untilMore();
  const versions = await writer.stop();

  expect(await cluster.status()).toMatchObject({ term: before.term + 1n, failureTolerance: 2, automation: [] });
  const { record } = await client.ownership.getRecord({ name: "counter" });
  expect([record.version, Buffer.from(record.value).toString()]).toEqual([versions.at(-1), `${versions.length - 1}`]);
  for (const [at, { epoch, signal }] of leases.entries()) {
    expect([signal.aborted, (await client.ownership.getLease({ name: `job/${at}` })).lease.epoch]).toEqual([
      false,
      epoch,
    ]);
  }
  for (const home of old)
    expect((await client.ownership.getKey({ key: `of/${home}` })).ownership.home).toBe(heirs[home]);
  expect(records.map(({ traceId }) => traceId)).toEqual(Array(2).fill(second.json.receipt.traceId));
  expect((await cluster.cli(...apply, "--check")).status).toBe(0);
});

describe("a roster file", () => {
  const shared = sharedCluster({ nodes: 4, voters: 3, policy: manual, zones: ["a", "b", "c", "a"], audit: false });
  const exported = async () => (await shared().cli("export")).stdout;
  const apply = (content, ...flags) => shared().cli("apply", "-f", save(shared(), "roster.yaml", content), ...flags);

  it("changes nothing when it is applied as it was exported, also as Windows saves it", async () => {
    const text = await exported();
    const windows = `\uFEFF# our fleet\r\n${text.replaceAll("\n", "\r\n")}`;
    for (const content of [windows, (await shared().cli("export", "--json")).stdout]) {
      expect(await apply(content, "--prune")).toMatchObject({ status: 0, stdout: expect.stringMatching(/^No change/) });
    }
  });

  it("shows drift to a token that can only read, and each step to a dry run", async () => {
    const cluster = shared();
    const { rosterVersion } = await cluster.status();
    const { policy, members } = parse(await exported());
    const n5 = await cluster.startNode("n5");
    const file = { policy: { ...policy, join: "held" }, members: [members[0], members[1], members[3], voter(n5)] };
    const env = {
      QUORATE_URL: cluster.url,
      QUORATE_TOKEN: await cluster.local.createToken("ci", ["administration:read"]),
    };
    const check = ["apply", "-f", save(cluster, "drift.yaml", file), "--check", "--prune"];
    await eventually(async () => {
      const { status, stdout } = await cluster.local.run(check, { env });
      expect([status, ...stdout.trim().split("\n  ").slice(1)]).toEqual([
        1,
        "add n5 as a voter",
        "remove n3",
        "set join=held",
      ]);
    });

    const { stdout } = await apply(file, "--dry-run", "--prune");
    expect(stdout).toContain(
      "Step 1 leaves the voters n1, n2, n3, with failure tolerance 1\n  add n5 as a held learner\n",
    );
    expect(stdout).toContain("Step 2 leaves the voters n1, n2, n5, with failure tolerance 1\n  promote n5\n");
    expect((await apply(file, "--dry-run")).stdout).toContain("left as they are without --prune: n3");
    expect((await cluster.status()).rosterVersion).toBe(rosterVersion);
  });

  it("is refused before the first step, with the way out", async () => {
    const cluster = shared();
    const { rosterVersion } = await cluster.status();
    const { members } = parse(await exported());
    await cluster.client.ownership.assignKey({ key: "k", home: "n4" });
    const absent = { name: "n6", address: await cluster.ports.take(), role: "voter" };
    for (const [file, message] of [
      [{ members: [...members, absent] }, /NODE_UNREACHABLE: n6 cannot be made a voter .* start it/],
      [{ members: members.slice(0, 3) }, /MEMBER_OWNS_KEYS: .*`heirs`/],
      [{ members, policy: { promotion: "automatic" } }, /BELOW_TARGET: .* set targetVoters: 3 or promotion: manual/],
      [{ members: members.map((each) => ({ ...each, neverLead: true })) }, /NEVER_LEADS/],
      ["members:\n  - name: n1\n    adress: x:1\n", /roster.yaml, line 3: "adress" is unknown/],
      ["#".repeat(300_000), /larger than the limit of 256 KiB/],
    ]) {
      expect(await apply(file, "--prune")).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
    }
    expect(await refusal(cluster.client.membership.applyRoster({}))).toMatchObject({ reason: "INVALID_REQUEST" });
    expect((await cluster.status()).rosterVersion).toBe(rosterVersion);
  });

  it("swaps a dead voter for a learner, and keeps every field that it omits", async () => {
    const cluster = shared();
    await cluster.process("n3").kill();
    await untilHealth(cluster, "n3", Health.UNREACHABLE);
    const members = ["n1", "n2", "n4"].map((name) => voter(cluster.process(name)));
    expect((await apply({ members }, "--prune")).stdout).toMatch(/failure tolerance +0 -> 1/);
    expect(await cluster.status()).toMatchObject({
      policy: manual,
      members: ["a", "b", "a"].map((zone) => ({ zone, role: Role.VOTER })),
    });
  });
});
