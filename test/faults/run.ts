import { setTimeout as sleep } from "node:timers/promises";
import { Health, Promotion } from "@quorate/api/v1/roster";
import { type Cluster, eventually, startCluster } from "../e2e/harness/index.ts";
import { Administrator } from "./administrator.ts";
import { checkHistory, checkKeys, checkOrders } from "./checks.ts";
import { Dice } from "./dice.ts";
import { injectFaults } from "./faults.ts";
import { Holders } from "./holders.ts";
import { Scene, Tally } from "./scene.ts";
import { Writers } from "./writers.ts";

export interface Progress {
  readonly seconds: number;
  readonly faults: Tally;
  /** Commands that were acknowledged as committed. */
  readonly changes: Tally;
  readonly writes: Tally;
  /** What became of each `withLease` call. */
  readonly leases: Tally;
}

export interface Report extends Progress {
  readonly commands: Tally;
  readonly problems: string[];
  /** What the run did and what the processes logged, in order. */
  readonly journal: string[];
}

const writerCount = 4;
const holderCount = 4;
const journalLines = 100_000;

export async function runFaults(seed: string, enough: (progress: Progress) => boolean): Promise<Report> {
  const cluster = await startCluster({
    nodes: 5,
    voters: 3,
    authorities: 2,
    proxies: true,
    policy: { promotion: Promotion.MANUAL },
    // Small, so that restarts and new members go through snapshots.
    nodeArgs: ["--snapshot-log-bytes", "65536"],
  });
  try {
    const start = performance.now();
    const elapsed = (): number => (performance.now() - start) / 1000;
    const journal: string[] = [];
    const note = (event: string): void => {
      if (journal.push(`${elapsed().toFixed(3)} ${event}`) > journalLines) journal.splice(0, journalLines / 2);
    };
    for (const service of cluster.local.processes) service.on("line", (line) => note(`  ${service.name} ${line}`));

    const scene = new Scene(cluster, await cluster.status(), note);
    const fail = (error: Error): void => scene.fail(error.message);
    const administrator = new Administrator(scene, new Dice(`${seed}/roster`));
    const writers = new Writers(scene);
    const holders = new Holders(scene);
    const counts = {
      faults: scene.faults,
      changes: administrator.changes,
      writes: writers.answers,
      leases: holders.outcomes,
    };
    const actors = [
      injectFaults(scene, new Dice(`${seed}/faults`)),
      administrator.run(),
      ...Array.from({ length: writerCount }, (_, index) => writers.run(`w${index}`, new Dice(`${seed}/w${index}`))),
      ...Array.from({ length: holderCount }, (_, index) => holders.run(`h${index}`, new Dice(`${seed}/h${index}`))),
    ].map((actor) => actor.catch(fail));

    while (!scene.over && !enough({ ...counts, seconds: elapsed() })) await sleep(250);
    const seconds = elapsed();
    scene.over = true;
    await Promise.all(actors);
    await judge(scene, administrator, writers).catch(fail);
    await holders.judge().catch(fail);

    const commands = new Tally();
    for (const { answer } of administrator.orders) commands.add(answer);
    return { ...counts, seconds, commands, problems: scene.problems, journal };
  } finally {
    await cluster.close();
  }
}

async function judge(scene: Scene, administrator: Administrator, writers: Writers): Promise<void> {
  const { cluster, problems } = scene;
  const healthy = async (): Promise<void> => {
    if (!(await administrator.repair())) throw new Error("the roster has not settled");
    const ill = scene.status.members.find(({ health }) => health !== Health.HEALTHY);
    if (ill) throw new Error(`${ill.name} is ${Health[ill.health]} ${ill.problem}`);
  };
  await eventually(healthy, { what: "every member to be healthy once the faults stop", intervalMs: 200 });

  // This record is the newest, so a sink that has it has everything that was acknowledged.
  const { receipt } = await cluster.client.membership.setPolicy({ policy: { promotion: Promotion.MANUAL } });
  const filter = { index: receipt?.index };
  const stored = async (): Promise<boolean> => (await cluster.client.audit.listRecords({ filter })).records.length > 0;
  await eventually(stored, { what: "the sink to catch up" });

  const { audit, ownership } = cluster.client;
  const history = (await pages((page) => audit.listRecords(page))).flatMap(({ records }) => records);
  const records = history.filter(({ sequence }) => sequence > 0n);
  const keys = (await pages((page) => ownership.listKeys(page))).flatMap(({ ownerships }) => ownerships);
  const members = (await cluster.status()).members.map(({ name }) => name);
  problems.push(...checkHistory(records, await cluster.voters()), ...checkOrders(administrator.orders, records));
  for (const problem of checkKeys(writers.keys, keys, members)) problems.push(problem);
  await verifyAudit(cluster);
}

async function verifyAudit(cluster: Cluster): Promise<void> {
  const { status, stdout, stderr, json } = await cluster.json("audit", "verify");
  if (status !== 0 || !json.intact || !json.compared) throw new Error(`audit verify failed: ${stdout}${stderr}`);
}

async function pages<T extends { nextPageToken: string }>(
  list: (page: { pageToken: string }) => Promise<T>,
): Promise<T[]> {
  const all: T[] = [];
  do all.push(await list({ pageToken: all.at(-1)?.nextPageToken ?? "" }));
  while (all.at(-1)?.nextPageToken);
  return all;
}
