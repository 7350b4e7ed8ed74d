import { execFile } from "node:child_process";
import { chmodSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { Health } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { bundlePath, eventually, sharedCluster } from "../harness/vitest.ts";
import { followers, untilHealth } from "../roster/support.ts";
import { logged, settle } from "../testing/recovery.ts";

// The tests share one cluster, and each leaves it healthy.
const shared = sharedCluster({ nodes: 4, zones: ["a", "b", "c", "a"], policy: { targetVoters: 3 } });

async function doctor(...flags) {
  const { status, json } = await shared().json("doctor", ...flags);
  return { status, findings: json.findings };
}

/** Waits for exactly one finding of this check, and gives it. */
async function diagnosis(check, { urgent = false, flags = [] } = {}) {
  return eventually(async () => {
    const { status, findings } = await doctor(...flags);
    const found = findings.filter((each) => each.check === check);
    expect([status, found]).toMatchObject([Number(urgent), [{ urgent }]]);
    return found[0];
  });
}

/** Pastes the command into a shell. */
function paste({ command }) {
  const { urls, token } = shared();
  const script = `quorate() { "${process.execPath}" "${bundlePath()}" "$@"; }; ${command}`;
  return promisify(execFile)("sh", ["-c", script], {
    env: { ...process.env, QUORATE_URL: urls[0], QUORATE_TOKEN: token },
  });
}

async function untilClean(...flags) {
  await settle(shared());
  await eventually(async () => expect(await doctor(...flags)).toEqual({ status: 0, findings: [] }));
}

it("passes a healthy cluster, and says what it checked", async () => {
  await settle(shared());
  const { status, stdout } = await shared().cli("doctor");
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/^Nothing found in: quorum, .*\nNothing needs an operator now; 0 warnings/),
  ]);
});

it("finds a voter that lost its disk, which the leader logs too", async () => {
  const [leader, [node]] = [await shared().leader(), await followers(shared())];
  await node.kill();
  await logged(leader, new RegExp(`"member":"${node.name}","failureTolerance":0.*lost a member`));
  await node.wipe();
  await node.start();
  await untilHealth(shared(), node.name, Health.DISK_LOST);
  await paste(await diagnosis("members", { urgent: true }));
  await untilClean();
  await logged(leader, /regained a member/);
});

it("finds a crowded zone, a preferred zone with no member, and a forgotten maintenance", async () => {
  const { membership } = shared().client;
  await membership.promoteMember({ name: "n4" });
  await membership.demoteMember({ name: "n3" });
  await paste(await diagnosis("zones"));
  expect((await shared().status()).survivesZoneLoss).toBe(true);

  const { stdout } = await shared().cli("policy", "set", "--preferred-leader-zone", "it's $(east)");
  expect(stdout).toContain("warning: preferred_leader_zone has no effect");
  expect((await shared().status()).warnings).toEqual([expect.stringContaining("preferred_leader_zone has no effect")]);
  await paste(await diagnosis("zones"));

  await membership.maintainMember({ name: "n2", duration: { seconds: 3600n } });
  await paste(await diagnosis("members"));
  await untilClean();
});

it("finds either limit nearly reached", async () => {
  const { membership, ownership } = shared().client;
  await membership.setPolicy({ policy: { maxKeys: 2 } });
  for (const key of ["k1", "k2"]) await ownership.assignKey({ key, home: "n2" });
  await paste(await diagnosis("limits", { urgent: true }));
  await membership.setPolicy({ policy: { maxBytes: 140n } });
  await paste(await diagnosis("limits"));
  await untilClean();
});

it("finds a --zone that has no effect, a clock that is off, and a node that has moved", async () => {
  const cluster = shared();
  const skew = join(cluster.dir, "skew.cjs");
  writeFileSync(skew, "const { now } = Date; Date.now = () => now() + 60_000;");
  const { address } = cluster.process("n3");
  await cluster.process("n3").stop();
  const odd = await cluster.startNode("n3", { address, zone: "c's", env: { NODE_OPTIONS: `--require ${skew}` } });
  await logged(odd, /--zone c's has no effect, since the roster says c/);
  await untilHealth(cluster, "n3", Health.HEALTHY);
  expect(await diagnosis("clocks")).toMatchObject({ subject: "n3", message: expect.stringMatching(/(59|6.) s ahead/) });
  await paste(await diagnosis("settings"));
  expect((await cluster.member("n3")).zone).toBe("c's");

  await odd.stop();
  await cluster.startNode("n3");
  await eventually(async () => (await cluster.member("n3")).problem.includes("member update"));
  await paste(await diagnosis("members", { urgent: true }));
  await untilClean();
});

it("finds a certificate that is about to expire, which status warns of", async () => {
  const { credentials } = shared().local;
  await shared().local.run(["cert", "renew", credentials, "--days", "10"]);
  const findings = await eventually(async () => {
    const found = (await doctor()).findings;
    expect(found).toMatchObject(Array(6).fill({ check: "certificates", urgent: false }));
    return found;
  });
  await eventually(async () =>
    expect((await shared().cli("status")).stdout).toMatch(/warning: a certificate of n1, n2, n3, n4.* expires at 2/),
  );
  await paste({ command: findings[0].command.replace("DIR", credentials) });
  await untilClean();
});

it("finds a token file that anyone can read, one that is broken, and authorities that differ", async () => {
  const { local, ports, urls } = shared();
  chmodSync(local.tokenFile, 0o644);
  await paste(await diagnosis("tokens", { flags: ["--token-file", local.tokenFile] }));
  await untilClean("--token-file", local.tokenFile);

  const copy = join(shared().dir, "copy");
  cpSync(join(local.credentials, "authority"), copy, { recursive: true });
  const other = local.defineAuthority(
    "authority2",
    await ports.take(),
    [shared().process("n2").address],
    shared().sink.address,
  );
  await shared().adopt(other).start(["--credentials", copy]);
  await local.createToken("ci", ["administration:read"]);
  const flags = ["--url", `${urls[0]},http://${other.address}`];
  expect((await diagnosis("tokens", { urgent: true, flags })).message).toContain("principals.json differs");
  expect((await doctor(...flags)).findings.find(({ check }) => check === "seeds")).toMatchObject({
    subject: `authority http://${other.address}`,
    command: expect.stringContaining(shared().process("n3").address),
  });
  await other.kill();

  const principals = join(local.credentials, "authority/principals.json");
  const text = readFileSync(principals, "utf8");
  writeFileSync(principals, text.replace("}", "},}"));
  await expect(paste(await diagnosis("tokens", { urgent: true }))).rejects.toThrow("principals.json is not valid JSON");
  writeFileSync(principals, text);
  await untilClean();
});

it("blames a token that no authority takes, even if another is down", async () => {
  const { dir, ports, url } = shared();
  const tokenFile = join(dir, "unknown.token");
  writeFileSync(tokenFile, "unknown");
  const flags = ["--url", `http://${await ports.take()},${url}`, "--timeout", "2s", "--token-file", tokenFile];
  expect(await shared().json("doctor", ...flags)).toMatchObject({ status: 1, json: { reason: "UNAUTHENTICATED" } });
});

it("finds a sink that is down, a dead voter with its spare, a lost quorum, and no node at all", async () => {
  const cluster = shared();
  await cluster.sink.kill();
  const sink = await diagnosis("sink", { urgent: true });
  await cluster.sink.start();
  await eventually(() => paste(sink));

  await cluster.process("n3").kill();
  await untilHealth(cluster, "n3", Health.UNREACHABLE);
  await paste(await diagnosis("members", { urgent: true }));
  expect(await cluster.voters()).toEqual(["n1", "n2", "n4"]);

  const tokenFile = join(cluster.dir, "on-call.token");
  const { token } = await cluster.client.tokens.createToken({ name: "on-call", scopes: ["administration:read"] });
  writeFileSync(tokenFile, token, { mode: 0o600 });
  await Promise.all(["n1", "n2"].map((name) => cluster.process(name).kill()));
  expect((await diagnosis("quorum", { urgent: true })).message).toContain("the quorum is lost without n1, n2");
  expect((await cluster.cli("doctor")).stdout).not.toContain("Nothing found in");
  const unchecked = await diagnosis("quorum", { urgent: true, flags: ["--token-file", tokenFile, "--timeout", "3s"] });
  expect(unchecked.command).toContain("admin.token");
  await cluster.process("n4").kill();
  const ready = () => fetch(`${cluster.url}/readyz`);
  await eventually(async () => (await ready()).status === 503);
  expect([await (await ready()).text(), (await fetch(`${cluster.url}/livez`)).status]).toEqual([
    expect.stringContaining("no node answers"),
    200,
  ]);
  await Promise.all(["n1", "n2", "n4"].map((name) => cluster.process(name).start()));
  await paste({ command: "quorate status --wait-healthy" });
  expect((await ready()).status).toBe(200);
});
