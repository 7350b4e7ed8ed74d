import { once } from "node:events";
import { connect } from "node:net";
import { describe, expect, test } from "vitest";
import { eventually, sharedCluster } from "./harness/vitest.ts";

const cluster = sharedCluster({ nodes: 3, audit: false });
const ttl = { seconds: 30n };

test("a held lease names its holder, and only its epoch renews or releases it", async () => {
  const { ownership } = cluster().client;
  const { lease } = await ownership.acquireLease({ name: "held", holder: "a", ttl });
  const { name, epoch } = lease;
  await expect(ownership.acquireLease({ name, holder: "b", ttl })).rejects.toMatchObject({
    reason: "LEASE_HELD",
    holder: "a",
    epoch,
  });
  for (const call of [ownership.renewLease, ownership.releaseLease]) {
    await expect(call({ name, epoch: epoch + 1n })).rejects.toMatchObject({ reason: "STALE_EPOCH", epoch });
  }
  expect((await ownership.renewLease({ name, epoch })).lease).toEqual(lease);
  await ownership.releaseLease({ name, epoch });
  expect(await ownership.checkLease({ name, epoch })).toMatchObject({ current: false });
});

test("a lease that is not renewed passes to a waiter, and never early", async () => {
  const { ownership } = cluster().client;
  const sent = performance.now();
  const first = await ownership.acquireLease({ name: "expiring", holder: "a", ttl: { seconds: 1n } });
  const second = await ownership.acquireLease({ name: "expiring", holder: "b", ttl, wait: true });
  expect(performance.now() - sent).toBeGreaterThanOrEqual(1000);
  expect(second.lease.epoch).toBeGreaterThan(first.lease.epoch);
});

test("waiters are served in the order in which they came", async () => {
  const { ownership } = cluster().client;
  const name = "line";
  const { lease } = await ownership.acquireLease({ name, holder: "first", ttl });
  const served = [];
  const waiters = [];
  for (const holder of ["c", "a", "b"]) {
    const { commitIndex } = await cluster().status();
    const turn = ownership.acquireLease({ name, holder, ttl, wait: true }).then(({ lease, waited }) => {
      served.push([holder, waited]);
      return ownership.releaseLease({ name, epoch: lease.epoch });
    });
    waiters.push(turn);
    await eventually(async () => (await cluster().status()).commitIndex > commitIndex);
  }
  await ownership.releaseLease({ name, epoch: lease.epoch });
  await Promise.all(waiters);
  expect(served).toEqual([
    ["c", true],
    ["a", true],
    ["b", true],
  ]);
});

test("a waiter that runs out of time is told who holds the lease, and leaves the line", async () => {
  const { ownership } = cluster().client;
  const name = "impatient";
  const { lease } = await ownership.acquireLease({ name, holder: "a", ttl });
  const waiting = ownership.acquireLease({ name, holder: "b", ttl, wait: true }, { timeoutMs: 2000 });
  await expect(waiting).rejects.toMatchObject({ reason: "LEASE_HELD", holder: "a" });
  await ownership.releaseLease({ name, epoch: lease.epoch });
  await expect(ownership.getLease({ name })).rejects.toMatchObject({ reason: "UNKNOWN_KEY" });
});

test.each([[{ nanos: 999_000_000 }], [{ seconds: 301n }], [undefined]])("a ttl of %o is refused", async (ttl) => {
  await expect(cluster().client.ownership.acquireLease({ name: "limits", holder: "a", ttl })).rejects.toMatchObject({
    reason: expect.stringMatching(/LIMIT_EXCEEDED|INVALID_REQUEST/),
    message: expect.stringContaining("ttl"),
  });
});

test("withLease keeps the lease past its ttl, and releases it when the work throws", async () => {
  const { client } = cluster();
  const held = client.withLease("kept", { ttl: 3000 }, async ({ epoch, signal }) => {
    const rival = client.ownership.acquireLease(
      { name: "kept", holder: "rival", ttl, wait: true },
      { timeoutMs: 4500 },
    );
    await expect(rival).rejects.toMatchObject({ reason: "LEASE_HELD", epoch });
    expect(signal.aborted).toBe(false);
    throw new Error("the job failed");
  });
  await expect(held).rejects.toThrow("the job failed");
  await expect(client.ownership.getLease({ name: "kept" })).rejects.toMatchObject({ reason: "UNKNOWN_KEY" });
});

test("withLease aborts its signal when the lease is taken away", async () => {
  const { client } = cluster();
  const held = client.withLease("taken", { ttl: 2000 }, async ({ epoch, signal }) => {
    await Promise.all([once(signal, "abort"), client.ownership.releaseLease({ name: "taken", epoch })]);
  });
  await expect(held).rejects.toMatchObject({ reason: "LEASE_LOST" });
});

test("the lease commands take, renew, list and release", async () => {
  const acquire = (holder) => cluster().json("lease", "acquire", "cli", "--holder", holder, "--ttl", "1m");
  const { lease } = (await acquire("a")).json;
  expect(lease).toMatchObject({ name: "cli", holder: "a", ttl: "60s" });
  expect(await acquire("b")).toMatchObject({ status: 1, json: { reason: "LEASE_HELD" } });
  expect((await cluster().json("lease", "renew", "cli", lease.epoch)).json).toEqual({ lease });
  expect((await cluster().json("lease", "get", "cli")).json).toMatchObject({ lease });
  expect((await cluster().cli("lease", "list", "cli")).stdout).toMatch(/\ncli +a +\d+ +1m\n$/);
  expect((await cluster().cli("lease", "release", "cli", lease.epoch)).status).toBe(0);
  expect((await cluster().cli("lease", "check", "cli", lease.epoch)).status).toBe(1);
  expect((await cluster().json("lease", "resume")).json).toEqual({ resumed: false });
});

describe("lease run", () => {
  const leaseRun = (name, flags, script, ...args) =>
    cluster().cli("lease", "run", name, ...flags, "--", process.execPath, "-e", script, ...args);

  /** Runs a command whose own child ignores SIGTERM. The socket to that child closes when it dies. */
  async function stubborn(name) {
    const child = `
      process.on("SIGTERM", () => console.log("asked to stop"));
      const server = net.createServer().listen(0, "127.0.0.1", () => console.log(server.address().port));
      setTimeout(process.exit, 60_000);`;
    const parent = `child_process.spawn(process.execPath, ["-e", process.argv[1]], { stdio: "inherit" })`;
    const command = leaseRun(name, ["--ttl", "4s", "--grace", "1s"], parent, child);
    await eventually(() => /^\d+\n/.test(command.output.stdout));
    const socket = connect(Number.parseInt(command.output.stdout, 10), "127.0.0.1").on("error", () => {});
    await once(socket, "connect");
    return { command, socket: socket.resume() };
  }

  test("passes the epoch and the arguments as they are, returns the status, and releases", async () => {
    const script = "console.log(process.env.QUORATE_EPOCH, process.argv[1]); process.exit(7)";
    const { status, stdout } = await leaseRun("run", [], script, "$HOME; *");
    expect({ status, stdout }).toEqual({ status: 7, stdout: expect.stringMatching(/^\d+ \$HOME; \*\n$/) });
    expect((await cluster().client.ownership.listLeases({ prefix: "run" })).leases).toEqual([]);
  });

  test("does not start the command if the lease is held and it may not wait", async () => {
    await cluster().client.ownership.acquireLease({ name: "busy", holder: "a", ttl });
    const result = await leaseRun("busy", ["--no-wait"], "console.log('ran')");
    expect(result).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("LEASE_HELD") });
  });

  test("names a command that does not exist", async () => {
    const result = await cluster().cli("lease", "run", "missing", "--", "no-such-command");
    expect(result).toMatchObject({ status: 127, stderr: "error: cannot run no-such-command: no such command\n" });
  });

  test("forwards signals", async () => {
    const script = "process.on('SIGINT', () => process.exit(9)); console.log('ready'); setTimeout(() => {}, 60_000)";
    const command = leaseRun("signal", [], script);
    await eventually(() => command.output.stdout !== "");
    command.child.kill("SIGINT");
    expect((await command).status).toBe(9);
  });

  test("takes the process group down with it if it is killed", async () => {
    const { command, socket } = await stubborn("killed");
    command.child.kill("SIGKILL");
    await eventually(() => expect(socket.closed).toBe(true));
  });

  test("when cut off, ends the whole process group before another can hold the lease, and exits 4", async () => {
    const { command, socket } = await stubborn("cut");
    const nodes = ["n1", "n2", "n3"].map((name) => cluster().process(name).address);
    const address = await cluster().ports.take();
    await cluster().local.defineAuthority("spare", address, nodes).start();
    cluster().authority.pause();
    try {
      const rival = cluster().local.connect([`http://${address}`]);
      await rival.ownership.acquireLease({ name: "cut", holder: "rival", ttl, wait: true });
      expect(socket.closed).toBe(true);
      expect(await command).toMatchObject({
        status: 4,
        stdout: expect.stringContaining("asked to stop"),
        stderr: expect.stringContaining("LEASE_LOST"),
      });
    } finally {
      cluster().authority.resume();
    }
  });
});
