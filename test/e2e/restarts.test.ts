import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MembershipService } from "@quorate/api/v1/membership";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { Health } from "@quorate/api/v1/roster";
import { credentialFiles } from "@quorate/runtime";
import { expect, onTestFinished, test } from "vitest";
import { eventually, testCluster } from "./harness/vitest.ts";
import { opened } from "./testing/access.ts";

/** These start a dozen processes, one after another. */
const patient = { timeout: 240_000 };

/** Writes, reads and status calls through the SDK, with a lease held and a watch open throughout. */
function startLoad(cluster) {
  const client = cluster.local.connect(cluster.urls);
  const stopping = new AbortController();
  const [failures, written, watched] = [[], [], []];
  const note = (error) => failures.push(`${error.reason}: ${error.message}`);
  async function repeat(step) {
    for (let round = 0; !stopping.signal.aborted; round++) await step(round).then(() => sleep(50), note);
  }
  async function write(key) {
    const { ownership, created } = await client.ownership.assignKey({ key, home: "n1" });
    written.push(key);
    if (!created || !(await client.ownership.checkKey({ key, epoch: ownership.epoch })).current) failures.push(key);
  }
  async function watch() {
    for await (const { events } of client.ownership.watch({ prefix: "load/", afterRevision: 0n })) {
      watched.push(...events.map(({ ownership }) => ownership.key));
    }
  }
  const running = [
    ...["a", "b", "c"].map((writer) => repeat((round) => write(`load/${writer}${round}`))),
    repeat(() => client.membership.getStatus({})),
    repeat((round) => client.ownership.assignKey({ key: `plain/${round}`, home: "n1", idempotencyKey: `k${round}` })),
    client.withLease("held", { holder: "load", ttl: 15_000 }, () => once(stopping.signal, "abort")).catch(note),
  ];
  watch().catch(note);
  onTestFinished(() => stopping.abort());
  return {
    async progress() {
      const before = written.length;
      await eventually(() => written.length >= before + 10, { what: "more writes" });
    },
    async expectNoFailure() {
      stopping.abort();
      await Promise.all(running);
      expect(failures).toEqual([]);
      await eventually(() => watched.length >= written.length);
      expect(watched.toSorted()).toEqual(written.toSorted());
    },
  };
}

async function healthy(cluster) {
  await eventually(async () => (await cluster.status()).members.every(({ health }) => health === Health.HEALTHY));
}

test("a rolling restart of every service fails no SDK call", patient, async () => {
  const cluster = await testCluster({ authorities: 2 });
  const load = startLoad(cluster);
  for (const service of cluster.local.processes) {
    await load.progress();
    expect(await service.stop(), service.name).toEqual({ status: 0, signal: null });
    await load.progress();
    await service.start();
    await healthy(cluster);
  }
  await load.expectNoFailure();
  expect((await cluster.client.audit.verifyChain({})).intact).toBe(true);
});

test("rotating the CA host by host fails no SDK call", patient, async () => {
  const cluster = await testCluster({ authorities: 2 });
  const { credentials, processes } = cluster.local;
  const [original, vault] = [join(cluster.dir, "original"), join(cluster.dir, "vault")];
  for (const copy of [original, vault]) cpSync(credentials, copy, { recursive: true });
  const hosts = processes.map((service) => {
    const [role, directory] = [service.spec.args[1], join(cluster.dir, `host-${service.name}`)];
    cpSync(join(credentials, role), directory, { recursive: true });
    service.spec.args.push("--credentials", directory);
    return { service, role, directory };
  });
  await Promise.all(processes.map((service) => service.restart()));
  await healthy(cluster);
  const load = startLoad(cluster);

  for (const step of ["--new-ca", "--retire-old-ca"]) {
    expect((await cluster.cli("cert", "renew", vault, step, "--days", "30")).status).toBe(0);
    for (const [index, { service, role, directory }] of hosts.entries()) {
      const reloads = () => service.logs.filter((line) => line.includes("reloaded credentials")).length;
      const before = reloads();
      for (const name of Object.values(credentialFiles)) cpSync(join(vault, role, name), join(directory, name));
      await eventually(() => reloads() > before, { what: `${service.name} to reload` });
      // Open connections outlive a reload. A restart makes new ones, to hosts that are ahead and behind.
      if (index === 1 || index === 4) await service.restart();
      await healthy(cluster);
      await load.progress();
    }
  }
  await load.expectNoFailure();
  expect((await cluster.client.audit.verifyChain({})).intact).toBe(true);

  const soon = BigInt(Math.ceil(Date.now() / 1000) + 30 * 86_400);
  await eventually(async () => {
    const { authority, members } = await cluster.status();
    return [authority, ...members].every(({ certificateExpiry }) => certificateExpiry.seconds <= soon);
  });
  const oldCa = readFileSync(join(original, "node/ca.crt"), "utf8");
  for (const { directory } of hosts) expect(readFileSync(join(directory, "ca.crt"), "utf8")).not.toContain(oldCa);
});

test("SIGTERM stops each service cleanly with an open watch, idle peers and a collector that never answers", async () => {
  const sockets = [];
  const collector = createServer((socket) => sockets.push(socket.on("error", () => {})));
  await once(collector.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    collector.close();
    for (const socket of sockets) socket.destroy();
  });
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}` };
  const cluster = await testCluster({ env: { ...env, OTEL_EXPORTER_OTLP_TIMEOUT: "60000" } });
  await eventually(() => sockets.length > 0, { what: "an export" });
  const watches = await Promise.all([
    opened(cluster.raw(MembershipService).watchStatus({})),
    opened(cluster.raw(OwnershipService).watch({})),
  ]);

  for (const service of [await cluster.leader(), cluster.sink, cluster.authority]) {
    // The harness would kill a process that waited for the collector, and one that is late does not log "stopped".
    expect(await service.stop(), service.name).toEqual({ status: 0, signal: null });
    expect(service.logs.join("\n"), service.name).toContain('"msg":"stopped"');
  }
  expect(await Promise.all(watches.map(({ ended }) => ended))).toEqual(["Unavailable", "Unavailable"]);
});

test("a stopping authority finishes the call that it has taken, and a waiter for a lease carries on at another", async () => {
  const cluster = await testCluster({ nodes: 1, authorities: 2, audit: false });
  const client = cluster.local.connect(cluster.urls);
  const other = cluster.raw(OwnershipService, { url: cluster.urls[1] });
  const request = (name, holder) => ({ name, holder, ttl: { seconds: 60n }, wait: true });
  const [quick, slow] = await Promise.all(["quick", "slow"].map((name) => other.acquireLease(request(name, "first"))));
  const commitIndex = async () => (await cluster.status()).commitIndex;
  const before = await commitIndex();
  const plain = cluster.raw(OwnershipService).acquireLease(request("quick", "second"));
  await eventually(async () => (await commitIndex()) > before);
  const retrying = client.ownership.acquireLease(request("slow", "second"));
  await eventually(async () => (await commitIndex()) > before + 1n);

  const stopped = cluster.authority.stop();
  await eventually(() => cluster.authority.logs.some((line) => line.includes('"msg":"stopping"')), { intervalMs: 5 });
  await other.releaseLease({ name: "quick", epoch: quick.lease.epoch });
  expect((await plain).lease.holder).toBe("second");
  await stopped;
  await other.releaseLease({ name: "slow", epoch: slow.lease.epoch });
  expect((await retrying).lease.holder).toBe("second");
});
