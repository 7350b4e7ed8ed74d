import { cpSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Ownership } from "@quorate/api/v1/ownership";
import { Promotion } from "@quorate/api/v1/roster";
import { must } from "../sim/checks/violation.ts";
import { harms } from "./harms.ts";
import { Site } from "./site.ts";

export interface Case {
  readonly seed: number;
  readonly file: string;
  readonly harm: string;
  readonly outcome: "harmless" | "took a new disk ID" | "exited with the cause";
}

/** A stopped cluster, in which only n1 and n2 hold the last 30 writes. */
interface Stopped {
  readonly dir: string;
  readonly snapshotLogBytes: number;
  readonly acknowledged: readonly Ownership[];
}

const seedsACluster = 20;
/** What a node says when it exits over its data, as opposed to a broken invariant or a bug. */
const namesTheCause = /node\.db|data directory|run a newer Quorate/;

/** Throws at the first case that loses a write, stops an intact node, or is neither harmless nor noticed. */
export async function* damageCases(from: number, count: number): AsyncGenerator<Case> {
  const scratch = mkdtempSync(join(tmpdir(), "quorate-damage-"));
  try {
    let stopped: Stopped | undefined;
    for (let seed = from; seed < from + count; seed++) {
      if (!stopped || seed % seedsACluster === 0)
        stopped = await prepare(Math.floor(seed / seedsACluster), join(scratch, "stopped"));
      yield await damage(seed, stopped, join(scratch, "damaged"));
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function prepare(number: number, dir: string): Promise<Stopped> {
  rmSync(dir, { recursive: true, force: true });
  const snapshotLogBytes = number % 2 === 0 ? 1e9 : 6000;
  const site = new Site(number, dir, snapshotLogBytes);
  const { world } = site;
  const [n1, n2, n3] = world.hosts;
  const acknowledged: Ownership[] = [];
  const write = async (count: number) => {
    for (let left = count; left > 0; left--)
      acknowledged.push(await site.assign(`key ${acknowledged.length} `.padEnd(100, "x")));
  };
  await site.run(async () => {
    for (const host of world.hosts) host.start();
    await world.sleep(100);
    await site.change("bootstrap", { policy: { promotion: Promotion.MANUAL } });
    for (const { name, address } of [n2, n3]) {
      await site.change("add", { name, address });
      must(!(await site.change("promote", { name })), "the cluster forms");
    }
    await write(world.random.integer(10, 80));
    // So that some of its rows are in the database, and some only in the write-ahead log.
    site.stop(n2);
    n2.start();
    await write(10);
    site.stop(n3);
    await write(30);
    for (const host of [n1, n2]) site[number % 3 === 2 ? "stop" : "kill"](host);
  });
  return { dir, snapshotLogBytes, acknowledged };
}

async function damage(seed: number, stopped: Stopped, dir: string): Promise<Case> {
  rmSync(dir, { recursive: true, force: true });
  cpSync(stopped.dir, dir, { recursive: true });
  const site = new Site(seed, dir, stopped.snapshotLogBytes);
  const { world, failures } = site;
  const { random, hosts } = world;
  const [victim, intact] = random.chance(0.7) ? [hosts[1], hosts[0]] : [hosts[0], hosts[1]];
  const raft = join(dir, victim.name, "raft");
  const file = random.pick(
    readdirSync(raft)
      .filter((name) => statSync(join(raft, name)).size > 0)
      .sort(),
  );
  const harm = random.pick(Object.keys(harms));
  const how = harms[harm](join(raft, file), random);
  const acknowledged = [...stopped.acknowledged];
  const write = async (key: string, timeoutMs?: number) => {
    const ownership = await site.assign(key, timeoutMs);
    if (ownership) must(ownership.epoch > acknowledged.at(-1).epoch, "epochs never repeat or fall");
    return ownership && acknowledged.push(ownership);
  };
  const holdsAll = (keys: readonly Ownership[]) =>
    acknowledged.every(({ key, epoch }) => keys.some((each) => each.key === key && each.epoch === epoch));
  let outcome: Case["outcome"] = "harmless";

  await site
    .run(async () => {
      // The node that missed the writes gets every chance to be elected.
      for (const host of [victim, hosts[2]]) host.start();
      await write("without the intact copy", 4500);
      intact.start();
      must((await write("with it")) || (await write("with it, later")), "the intact majority serves");
      must(holdsAll(await site.keys()), "no acknowledged write is lost");

      const seat = world.leader.replica.state.roster.members.find(({ name }) => name === victim.name);
      if (victim.replica && victim.replica.identity.disk !== seat.disk) {
        outcome = "took a new disk ID";
        await site.change("reseat", { name: victim.name });
      }
      // Damage can lie where only a later write, or the next start, meets it.
      for (let count = 0; count < 5; count++) await write(`later ${count} `.padEnd(500, "x"));
      site.stop(victim);
      if (!failures.has(victim.name)) victim.start();
      const caughtUp = () => victim.replica?.leader && holdsAll([...victim.replica.state.keys.freeze()].flat());
      const unseated = () =>
        victim.replica &&
        !world.leader.replica.state.roster.members.some(({ disk }) => disk === victim.replica.identity.disk);
      const ended = await world.within(5000, () => failures.has(victim.name) || caughtUp() || unseated());
      must(ended, "a damaged node catches up, or is noticed");
      if (unseated()) outcome = "took a new disk ID";
      for (const [name, { message, stack }] of failures) {
        must(name === victim.name, "no intact node stops", () => `${name}: ${stack}`);
        must(namesTheCause.test(message), "a damaged node names the cause", () => `${stack}`);
        outcome = "exited with the cause";
      }
    })
    .catch((cause) => {
      const about = `seed ${seed}: ${harm} ${how} in ${victim.name}'s ${file}`;
      throw new Error(`${about}: ${cause.message}\n${world.trace.slice(-20).join("\n")}`, { cause });
    });
  return { seed, file, harm, outcome };
}
