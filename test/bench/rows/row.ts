import { type Measure, type Result, resultOf, type Sample } from "../results.ts";
import type { Etcd } from "../systems/etcd.ts";
import type { Quorate } from "../systems/quorate.ts";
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
