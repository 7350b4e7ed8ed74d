import { mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Promotion } from "@quorate/api/v1/roster";
import { defaultNodeSettings } from "@quorate/node/logic";
import { type Cluster, eventually, type ServiceProcess, startCluster } from "../e2e/harness/index.ts";
import { cleanUpOnExit, positive, quit, readFlags } from "./arguments.ts";
import { repeat, stall } from "./load.ts";
import { machine, table, withUnit } from "./markdown.ts";
import { figure } from "./results.ts";
import { keyName } from "./systems/system.ts";
import { longestTurn, watchableEnv } from "./turns.ts";
import { cpuMs, memoryMiB } from "./usage.ts";

const flags = readFlags("usage: pnpm bench:scale [--keys 100000,1000000]", {
  keys: { type: "string", default: "100000,1000000" },
});
const sizes = flags.keys.split(",").map((text) => Math.ceil(positive("keys", text)));
if (sizes.some((size) => size > 1_000_000)) quit("--keys cannot be above 1000000, the default limit of a cluster");
if (process.platform !== "linux") quit("the benchmark reads memory from /proc, so it needs Linux");

const patience = { timeoutMs: 300_000, intervalMs: 100 };
const inFlight = 1024;

interface Reading {
  readonly value: number;
  readonly unit: string;
  readonly under: number | undefined;
}

/** Takes one cluster through loading, a snapshot, comparisons, a restart, a new learner, a removal and a recovery. */
class Trial {
  readonly readings = new Map<string, Reading>();

  constructor(
    private readonly cluster: Cluster,
    private readonly size: number,
  ) {}

  async run(): Promise<void> {
    const { cluster, size } = this;
    const { membership, ownership } = cluster.client;
    const { term, leader: home } = await cluster.status();
    const leader = cluster.process(home);
    const nodes = ["n1", "n2", "n3"].map((name) => cluster.process(name));
    const follower = nodes.find((node) => node !== leader) as ServiceProcess;

    const assign = (count: number) => ownership.assignKey({ key: keyName(count), home });
    await this.#time("Assign every key", () => repeat(assign, inFlight, (count) => count < size));
    await this.#snapshot(leader);
    this.#peak("Peak memory, leader", [leader]);
    this.#peak(
      "Peak memory, follower",
      nodes.filter((node) => node !== leader),
    );

    await this.#compare(nodes);

    const metrics = { follower: await cluster.ports.take(), learner: await cluster.ports.take() };
    await follower.kill();
    await this.#time("Restart after kill -9, until caught up", async () => {
      await follower.start(["--metrics-listen", metrics.follower]);
      await this.#caughtUp(metrics.follower);
    });
    this.#peak("Peak memory, restarted node", [follower]);

    const learner = await cluster.startNode("n4", { args: ["--metrics-listen", metrics.learner] });
    await this.#time("New learner, until caught up", async () => {
      await membership.addMember({ name: learner.name, address: learner.address });
      await this.#caughtUp(metrics.learner);
    });
    this.#peak("Peak memory, new learner", [learner]);
    this.#peak("Peak memory, leader that fed it", [leader]);
    this.#note("Elections so far", Number((await cluster.status()).term - term), "", 1);

    await this.#remove(leader, follower, [...nodes, learner]);
    await this.#caughtUp(metrics.follower);

    await Promise.all([...nodes, learner].map((node) => node.kill()));
    await this.#recover(follower);
  }

  /** Writes until the leader has taken a snapshot that holds every key. */
  async #snapshot(leader: ServiceProcess): Promise<void> {
    const { commitIndex } = await this.cluster.status();
    let taken: { index: number; bytes: number; ms: number } | undefined;
    leader.on("line", (line) => {
      if (line.includes('"took a snapshot"') && JSON.parse(line).index >= commitIndex) taken ??= JSON.parse(line);
    });
    const advance = (count: number) => this.cluster.client.ownership.advanceKey({ key: keyName(count % this.size) });
    await repeat(advance, inFlight, () => !taken);
    this.#note("Snapshot, under full write load", (taken?.ms ?? Number.NaN) / 1000, "s");
    this.#note("Snapshot size", (taken?.bytes ?? Number.NaN) / 2 ** 20, "MiB");
  }

  /** On an idle cluster a comparison is the only entry, and nearly all the work. The one after it runs under writes. */
  async #compare(nodes: ServiceProcess[]): Promise<void> {
    const { cluster } = this;
    const pids = nodes.flatMap(({ pid }) => pid ?? []);
    const agreedAfter = (index: bigint) =>
      eventually(async () => (await cluster.status()).agreedIndex > index, patience);
    await agreedAfter((await cluster.status()).commitIndex);
    const { commitIndex } = await cluster.status();
    let before = 0;
    const asked = async (): Promise<boolean> => {
      const used = cpuMs(pids);
      const moved = (await cluster.status()).commitIndex > commitIndex;
      if (!moved) before = used;
      return moved;
    };
    await eventually(asked, patience);
    await this.#time("Comparing states, until they agree", () => agreedAfter(commitIndex));
    const share = (cpuMs(pids) - before) / (availableParallelism() * defaultNodeSettings.compareMs);
    this.#note("Share of all cores that comparing takes", 100 * share, "%", 3);
    const advance = (count: number) => cluster.client.ownership.advanceKey({ key: keyName(count % this.size) });
    const { value } = await stall(advance, () => agreedAfter(commitIndex + 1n));
    this.#note("Longest write stall up to and through the next", value, "ms");
  }

  /** The home of every key hands leadership to its heir first, so that the stall is the move's alone. */
  async #remove(home: ServiceProcess, heir: ServiceProcess, nodes: ServiceProcess[]): Promise<void> {
    const { membership, ownership } = this.cluster.client;
    await membership.transferLeadership({ name: heir.name });
    const advance = (count: number) => ownership.advanceKey({ key: keyName(count % this.size) });
    const remove = () => membership.removeMember({ name: home.name, keysTo: heir.name });
    const turn = await longestTurn(nodes, async () => {
      this.#note(
        "Longest write stall while the home of every key is removed",
        (await stall(advance, remove)).value,
        "ms",
      );
    });
    this.#note("Longest turn of any node meanwhile", turn.wallMs, "ms", 50);
    this.#note("Most CPU in one turn meanwhile", turn.cpuMs, "ms", 50);
  }

  async #recover(survivor: ServiceProcess): Promise<void> {
    const { cluster, size } = this;
    const raft = join(survivor.dataDir, "raft");
    mkdirSync(raft, { recursive: true });
    writeFileSync(join(raft, "peers.json"), JSON.stringify([{ id: survivor.name, address: survivor.address }]));
    const start = performance.now();
    survivor.on("line", (line) => {
      const message = line.startsWith("{") ? JSON.parse(line).msg : line;
      console.error(`    ${((performance.now() - start) / 1000).toFixed(1)} s: ${message}`);
    });
    const serving = () => cluster.client.ownership.advanceKey({ key: keyName(size - 1) });
    const recover = () => survivor.start().then(() => eventually(serving, patience));
    await this.#time("Recovery through peers.json, until a write", recover, 30);
    this.#peak("Peak memory, recovering node", [survivor]);
    const held = (await cluster.status()).members.reduce((sum, { keys }) => sum + Number(keys), 0);
    if (held !== size) throw new Error(`the recovered cluster holds ${held} of ${size} keys`);
  }

  /** A healthy member may have a little left to apply. Only its metrics show how much. */
  async #caughtUp(metrics: string): Promise<void> {
    const { commitIndex } = await this.cluster.status();
    const applied = async (): Promise<boolean> => {
      const text = await (await fetch(`http://${metrics}/metrics`)).text();
      return Number(/^quorate_applied_index\S* (\d+)/m.exec(text)?.[1]) >= commitIndex;
    };
    await eventually(applied, { ...patience, what: "a node to apply the whole log" });
  }

  async #time(title: string, work: () => Promise<unknown>, under?: number): Promise<void> {
    const start = performance.now();
    await work();
    this.#note(title, (performance.now() - start) / 1000, "s", under);
  }

  #peak(title: string, nodes: ServiceProcess[]): void {
    this.#note(title, Math.max(...nodes.map(({ pid }) => memoryMiB(pid, "VmHWM"))), "MiB", 600);
  }

  #note(title: string, value: number, unit: string, under?: number): void {
    this.readings.set(title, { value, unit, under });
    console.error(`  ${title}: ${withUnit(value, unit)}`);
  }
}

cleanUpOnExit();
const trials: Trial[] = [];
for (const size of sizes) {
  console.error(`${figure(size)} keys`);
  const cluster = await startCluster({ policy: { promotion: Promotion.MANUAL }, env: watchableEnv });
  const trial = new Trial(cluster, size);
  trials.push(trial);
  await trial.run().catch((error: Error) => {
    console.error(`FAILED: ${error.message}\n${cluster.logs(10)}`);
    process.exitCode = 1;
  });
  await cluster.close();
}

const rows = [...(trials[0]?.readings ?? [])].map(([title, { unit, under }]) => {
  const values = trials.map(({ readings }) => readings.get(title)?.value ?? Number.NaN);
  const cells = [title, ...values.map((value) => withUnit(value, unit))];
  if (under === undefined) return [...cells, "", ""];
  const target = unit === "" ? "none" : `under ${withUnit(under, unit)}`;
  return [...cells, target, values.every((value) => value < under) ? "yes" : "**no**"];
});
const header = ["Measure", ...sizes.map((size) => `${figure(size)} keys`), "Target", "Met"];
console.log(`\n${machine()}.\n\n${table(header, rows)}`);
