import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fingerprint } from "@quorate/storage/testing/fingerprint";
import { describe, expect, it, onTestFinished } from "vitest";
import { bundlePath, eventually, quorate, sharedCluster, testCluster } from "./harness/vitest.ts";

describe("serve node", () => {
  const shared = sharedCluster({ nodes: 1, nodeArgs: ["--metrics-listen", "127.0.0.1:0"] });
  const fresh = (): string => join(shared().dir, "fresh");

  /** Starts a node with good flags, apart from these. */
  function serve(changes) {
    const credentials = join(shared().local.credentials, "node");
    const flags = { name: "x", listen: "127.0.0.1:0", "data-dir": fresh(), credentials, ...changes };
    const given = Object.entries(flags).filter(([, value]) => value !== undefined);
    const run = quorate(["serve", "node", ...given.flatMap(([flag, value]) => [`--${flag}`, value])]);
    onTestFinished(() => void run.child.kill("SIGKILL"));
    return run;
  }

  async function expectRefused(changes, status, message) {
    const result = await serve(changes);
    expect(result.stderr.trimEnd().split("\n")).toEqual([expect.stringMatching(message)]);
    expect([result.status, existsSync(fresh())]).toEqual([status, false]);
  }

  it.each([
    [{ name: undefined }, /--name/],
    [{ name: "a b" }, /not a member name/],
    [{ listen: "localhost" }, /--listen.*port is missing/],
    [{ listen: "0.0.0.0:0" }, /wildcard: give --advertise/],
    [{ join: "localhost:7400" }, /--join.*URLs/],
    [{ heartbeat: "100" }, /--heartbeat.*unit/],
    [{ heartbeat: "800ms" }, /--election-timeout \(1s\) must be at least twice --heartbeat/],
  ])("calls %o wrong usage", (changes, message) => expectRefused(changes, 2, message));

  it("refuses a port in use", () => expectRefused({ listen: shared().process("n1").address }, 1, /already in use/));

  it("refuses a directory that a running node has", async () => {
    await expectRefused({ name: "n1", "data-dir": shared().process("n1").dataDir }, 1, /in use by another process/);
    expect((await shared().status()).leader).toBe("n1");
  });

  it("refuses an audit sink's directory", () =>
    expectRefused({ "data-dir": shared().sink.dataDir }, 1, /data directory of an audit sink/));

  it("refuses a data directory that is a file", async () => {
    const file = join(shared().dir, "file");
    writeFileSync(file, "");
    await expectRefused({ "data-dir": file }, 1, /not a directory/);
  });

  it("refuses a peers file outside raft/", async () => {
    const directory = join(shared().dir, "misplaced");
    mkdirSync(directory);
    writeFileSync(join(directory, "peers.json"), "[]");
    await expectRefused({ "data-dir": directory }, 1, /wrong place: move it to .*raft.peers\.json/);
  });

  it("refuses another member's directory, and leaves it as it was", async () => {
    const other = await shared().startNode("other");
    await other.kill();
    const before = fingerprint(other.dataDir);
    await expectRefused({ "data-dir": other.dataDir }, 1, /other/);
    expect(fingerprint(other.dataDir)).toEqual(before);
  });

  it("joins with the port that it bound", async () => {
    const run = serve({ name: "roaming", "data-dir": join(shared().dir, "roaming"), join: shared().url });
    const member = await eventually(async () => (await shared().member("roaming")) ?? false);
    expect(run.output.stdout).toContain(`"address":"${member.address}"`);
    expect(member.address).toMatch(/^127\.0\.0\.1:[1-9]/);
    await eventually(async () => (await shared().voters()).includes("roaming"));
    await shared().client.membership.removeMember({ name: "roaming", belowTarget: true });
  });

  it("reports metrics", async () => {
    await shared().client.ownership.assignKey({ key: "k", home: "n1" });
    const lines = shared().process("n1").logs;
    const { address } = JSON.parse(lines.find((line) => /metrics/.test(line)));
    const text = await (await fetch(`http://${address}/metrics`)).text();
    for (const name of ["leader", "has_leader", "keys"]) expect(text).toMatch(new RegExp(`^quorate_${name} 1$`, "m"));
    for (const name of ["commit", "disk_write"]) {
      expect(text).toMatch(new RegExp(`^quorate_${name}_duration_seconds_count [1-9]`, "m"));
    }
  });
});

/** Assigns keys until told to stop, and remembers which were acknowledged. */
function load(cluster, writers = 16) {
  const acknowledged = [];
  const stop = new AbortController();
  let count = 0;
  const loops = Array.from({ length: writers }, async () => {
    while (!stop.signal.aborted) {
      const key = `${count++}`.padEnd(400, "-");
      const assigning = cluster.client.ownership.assignKey({ key, home: "n1" }, { signal: stop.signal });
      if (await assigning.catch(() => false)) acknowledged.push(key);
    }
  });
  onTestFinished(() => stop.abort());
  return {
    acknowledged,
    async expectNothingLost() {
      stop.abort();
      await Promise.all(loops);
      const stored = new Set();
      let pageToken = "";
      do {
        const page = await cluster.client.ownership.listKeys({ pageToken });
        for (const { key } of page.ownerships) stored.add(key);
        pageToken = page.nextPageToken;
      } while (pageToken);
      expect(acknowledged.length).toBeGreaterThan(0);
      expect(acknowledged.filter((key) => !stored.has(key))).toEqual([]);
    },
  };
}

describe("when the disk fills", () => {
  /** Runs the node again, unable to grow a file past this many blocks of 512 bytes. */
  async function expectToFail(node, blocks, args = []) {
    const command = [process.execPath, bundlePath(), ...node.spec.args, ...args];
    const child = spawn("sh", ["-c", `ulimit -f ${blocks} && exec "$@"`, "sh", ...command]);
    onTestFinished(() => void child.kill("SIGKILL"));
    const [stdout, stderr, [status]] = await Promise.all([
      child.stdout.toArray(),
      child.stderr.toArray(),
      once(child, "exit"),
    ]);
    expect([status, stderr.join("")]).toEqual([1, expect.stringMatching(/^error: .*node\.db [^\n]*\n$/)]);
    return stdout.join("");
  }

  it("a failed write stops the node with one line, and nothing acknowledged is lost", async () => {
    const cluster = await testCluster({ nodes: 1, audit: false });
    const node = cluster.process("n1");
    await node.stop();
    const writes = load(cluster);
    await expectToFail(node, 1000);
    await node.start();
    await writes.expectNothingLost();
  });

  it("during a snapshot, the log is kept and the node starts once there is space", async () => {
    const cluster = await testCluster({ nodes: 1, audit: false });
    const node = cluster.process("n1");
    const writes = load(cluster, 128);
    await eventually(() => writes.acknowledged.length > 4000, { timeoutMs: 60_000 });
    await writes.expectNothingLost();
    await node.stop();
    // Room for the few writes of an election, and not for a snapshot of megabytes, which is due at once.
    await expectToFail(node, 1000, ["--snapshot-log-bytes", "1"]);
    await node.start();
    await writes.expectNothingLost();
  });
});

it("a node under write load always stops cleanly, and nothing acknowledged is lost", async () => {
  const cluster = await testCluster({ audit: false, nodeArgs: ["--snapshot-log-bytes", "50000"] });
  const writes = load(cluster);
  for (let round = 0; round < Number(process.env.STOP_ROUNDS ?? 8); round++) {
    const before = writes.acknowledged.length;
    await eventually(() => writes.acknowledged.length > before + 20);
    const node = round % 2 === 0 ? await cluster.leader() : cluster.process(`n${(round % 3) + 1}`);
    expect(await node.stop()).toEqual({ status: 0, signal: null });
    expect(node.logs.at(-1)).toContain('"msg":"stopped"');
    await node.start();
  }
  await writes.expectNothingLost();
}, 600_000);
