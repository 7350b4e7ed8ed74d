import type { ClusterOptions } from "../../e2e/harness/index.ts";
import { type Measure, median, type Result, resultOf, type Sample } from "../results.ts";
import type { Etcd } from "../systems/etcd.ts";
import { Quorate } from "../systems/quorate.ts";
import type { System } from "../systems/system.ts";

export interface Settings {
  /** In place of each row's own number. */
  readonly rounds: number | undefined;
  /** The length of a round of load. */
  readonly seconds: number;
  readonly soakMinutes: number;
}

export interface Pair {
  readonly quorate: Quorate;
  readonly etcd: Etcd;
}

export type PeerRow = (pair: Pair, settings: Settings) => Promise<Result[]>;
export type SoloRow = (settings: Settings) => Promise<Result[]>;

export async function withQuorate<T>(options: ClusterOptions, work: (quorate: Quorate) => Promise<T>): Promise<T> {
  const quorate = await Quorate.start(options);
  return work(quorate).finally(() => quorate.close());
}

/** Compares the last third of a long run's windows with the first: a rate must not fall, and memory must not grow. */
export function levelness(what: string, windows: Sample[], bound: "at least" | "at most"): Result {
  const values = windows.map(({ value }) => value);
  const third = values.length / 3;
  const value = (100 * median(values.slice(-third))) / median(values.slice(0, third));
  const target = { bound, value: bound === "at least" ? 90 : 115 };
  return resultOf({ title: `${what} in the last third`, unit: "% of the first third", target }, [{ value }]);
}

/** Takes turns, and swaps who goes first each round, so that drift in the machine falls on both alike. */
export async function alternate<S, T>(both: [S, S], rounds: number, run: (side: S) => Promise<T>): Promise<[T[], T[]]> {
  const samples: [T[], T[]] = [[], []];
  for (let round = 0; round < rounds; round++) {
    for (const side of round % 2 ? ([1, 0] as const) : ([0, 1] as const)) samples[side].push(await run(both[side]));
  }
  return samples;
}

export interface Comparison {
  readonly measures: Measure[];
  readonly rounds: number;
  /** How many rounds to run first and discard. */
  readonly warmUp?: number;
  /** Gives one sample for each measure, and leaves three voters. */
  round(system: System, settings: Settings): Promise<Sample[]>;
}

export function compare({ measures, rounds, warmUp = 0, round }: Comparison): PeerRow {
  return async ({ quorate, etcd }, settings) => {
    const run = async (system: System): Promise<Sample[]> => {
      await system.settle();
      const samples = await round(system, settings);
      await system.settle();
      return samples;
    };
    await alternate<System, Sample[]>([quorate, etcd], warmUp, run);
    const [ours, theirs] = await alternate<System, Sample[]>([quorate, etcd], settings.rounds ?? rounds, run);
    const column = (table: Sample[][], index: number): Sample[] => table.flatMap((samples) => samples[index] ?? []);
    return measures.map((measure, index) => resultOf(measure, column(ours, index), column(theirs, index)));
  };
}
