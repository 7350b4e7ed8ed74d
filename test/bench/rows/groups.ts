import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@quorate/client";
import { eventually } from "../../e2e/harness/index.ts";
import { logBytes } from "../../e2e/testing/stored.ts";
import { figure, median, type Result, resultOf, type Sample, type Target } from "../results.ts";
import type { Quorate } from "../systems/quorate.ts";
import { cpuMs } from "../usage.ts";
import { Fleet, ttl } from "./fleet.ts";
import { alternate, type Settings, type SoloRow, withQuorate } from "./row.ts";

const workers = 100;
const sizes: [number, number] = [1000, 10_000];
const joinsPerRound = 5;
const restMs = 2000;

type Figure = "first" | "rejoins" | "join" | "moved" | "entries" | "bytes" | "serverCpu" | "workerCpu";
type Round = Record<Figure, number[]>;

/** Over one `ttl`, which holds the same number of heartbeats from each worker wherever it begins. */
async function idle(quorate: Quorate): Promise<Pick<Round, "entries" | "bytes" | "serverCpu" | "workerCpu">> {
  const now = async () => ({
    index: (await quorate.cluster.status()).commitIndex,
    at: performance.now(),
    servers: cpuMs(quorate.pids()),
    own: cpuMs([process.pid]),
  });
  await sleep(restMs);
  const before = await now();
  await sleep(ttl);
  const after = await now();
  const seconds = (after.at - before.at) / 1000;
  const follower = (await quorate.settle()).at(-1);
  return {
    entries: [Number(after.index - before.index) / seconds],
    bytes: [logBytes(follower, before.index, after.index) / seconds],
    serverCpu: [(after.servers - before.servers) / seconds / 10],
    workerCpu: [(after.own - before.own) / seconds / 10],
  };
}

async function joins(fleet: Fleet, client: Client): Promise<Pick<Round, "join" | "moved">> {
  const [join, moved]: [number[], number[]] = [[], []];
  while (join.length < joinsPerRound) {
    const member = `extra-${join.length}`;
    const [start, stops] = [performance.now(), fleet.stops];
    fleet.join(member, client);
    join.push((await fleet.settled()) - start);
    // Any move beyond the newcomer's share has this long to show.
    await sleep(restMs / 4);
    moved.push(fleet.stops - stops);
    fleet.leave(member);
    await fleet.settled();
  }
  return { join, moved };
}

async function groups(quorate: Quorate, { rounds = 3 }: Settings): Promise<Result[]> {
  const { cluster } = quorate;
  const connect = (): Client => cluster.local.connect(cluster.urls);
  const clients = Array.from({ length: workers }, connect);
  const newcomer = connect();
  // Real workers do not make their first connections from one event loop.
  for (const client of [...clients, newcomer]) await client.ownership.listGroups({});

  async function withFleet<T>(partitions: number, use: (fleet: Fleet, firstMs: number) => Promise<T>): Promise<T> {
    const fleet = new Fleet("bench", partitions);
    const start = performance.now();
    for (const [index, client] of clients.entries()) fleet.join(`worker-${index}`, client);
    const result = await use(fleet, (await fleet.settled()) - start);
    await fleet.close();
    const emptied = async () => cluster.client.ownership.deleteGroup({ group: fleet.group });
    await eventually(emptied, { what: "the workers to leave" });
    return result;
  }

  await withFleet(sizes[0], (fleet) => joins(fleet, newcomer));
  const [small, large] = await alternate(sizes, rounds, (partitions) =>
    withFleet(partitions, async (fleet, firstMs): Promise<Round> => {
      const round = {
        first: [firstMs],
        ...(await idle(quorate)),
        ...(await joins(fleet, newcomer)),
        rejoins: [fleet.rejoins],
      };
      console.error(
        `  ${partitions}: ${Object.entries(round)
          .map(([name, all]) => `${name} ${all.map(figure).join(" ")}`)
          .join("; ")}`,
      );
      return round;
    }),
  );
  return report(small, large);
}

function report(small: Round[], large: Round[]): Result[] {
  const [few, many] = sizes.map(figure);
  const valuesOf = (rounds: Round[], name: Figure): number[] => rounds.flatMap((round) => round[name]);
  const row = (title: string, unit: string, values: number[], most?: number): Result => {
    const target: Target | undefined = most === undefined ? undefined : { bound: "at most", value: most };
    return resultOf(
      { title, unit, target },
      values.map((value): Sample => ({ value })),
    );
  };
  const bySize = (title: string, unit: string, name: Figure, mostTimes: number): Result[] => {
    const [low, high] = [valuesOf(small, name), valuesOf(large, name)];
    return [
      row(`${title}, ${few} partitions`, unit, low),
      row(`The same, ${many} partitions`, unit, high),
      row(`The same, ${many} against ${few}`, "times", [median(high) / median(low)], mostTimes),
    ];
  };
  const share = Math.floor(sizes[1] / (workers + 1));
  return [
    row(`Most partitions moved for one more worker, of ${many}`, "", [Math.max(...valuesOf(large, "moved"))], share),
    row("Longest time until it has them", "ms", [Math.max(...valuesOf(large, "join"))], 1000),
    ...bySize("One more worker has its share", "ms", "join", 10),
    ...bySize(`${workers} workers start at once, until even`, "ms", "first", 10),
    row("Workers that had to join again, in one round", "", valuesOf([...small, ...large], "rejoins")),
    ...bySize("Log entries while idle", "/s", "entries", 1.5),
    ...bySize("Log bytes while idle", "B/s", "bytes", 1.5),
    ...bySize("CPU of all services while idle", "% of a core", "serverCpu", 1.5),
    ...bySize("CPU of all workers while idle", "% of a core", "workerCpu", 1.5),
  ];
}

export const groupsRow: SoloRow = (settings) => withQuorate({}, (quorate) => groups(quorate, settings));
