export interface Sample {
  readonly value: number;
  /** Over all server processes, for one operation. */
  readonly cpuUs?: number | undefined;
}

export interface Summary {
  readonly median: number;
  readonly min: number;
  readonly max: number;
  readonly cpuUs: number | undefined;
  readonly samples: number[];
}

export interface Target {
  readonly bound: "at most" | "at least" | "under";
  readonly value: number;
}

export interface Measure {
  readonly title: string;
  readonly unit: string;
  /** For the ratio of Quorate to etcd where there is a peer, and otherwise for the figure itself. */
  readonly target?: Target | undefined;
}

export interface Result extends Measure {
  readonly quorate: Summary;
  readonly etcd?: Summary | undefined;
  readonly ratio?: number | undefined;
  /** One for each whole run, if there were several. */
  readonly ratios?: number[] | undefined;
  readonly met?: boolean | undefined;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

function summarize(samples: Sample[]): Summary {
  const values = samples.map(({ value }) => value);
  const cpu = samples.flatMap(({ cpuUs }) => cpuUs ?? []);
  const cpuUs = cpu.length > 0 ? median(cpu) : undefined;
  return { median: median(values), min: Math.min(...values), max: Math.max(...values), cpuUs, samples: values };
}

function meets(figure: number, { bound, value }: Target): boolean {
  return { "at most": figure <= value, "at least": figure >= value, under: figure < value }[bound];
}

export function resultOf(measure: Measure, ours: Sample[], theirs?: Sample[]): Result {
  const quorate = summarize(ours);
  const etcd = theirs && summarize(theirs);
  const ratio = etcd && quorate.median / etcd.median;
  return { ...measure, quorate, etcd, ratio, met: measure.target && meets(ratio ?? quorate.median, measure.target) };
}

/** Each run's median counts as one sample, and a ratio is the median of the runs' own. */
export function acrossRuns(runs: Result[][]): Result[] {
  const byMeasure = new Map<string, Result[]>();
  for (const run of runs) {
    const seen: string[] = [];
    for (const result of run) {
      // Titles such as "The same" repeat within a run.
      const key = `${result.title} ${seen.filter((title) => title === result.title).length}`;
      seen.push(result.title);
      byMeasure.set(key, [...(byMeasure.get(key) ?? []), result]);
    }
  }
  return [...byMeasure.values()].map((results) => {
    const [{ title, unit, target, etcd }] = results;
    const samples = (side: "quorate" | "etcd"): Sample[] =>
      results.map(({ [side]: { median, cpuUs } }) => ({ value: median, cpuUs }));
    const result = resultOf({ title, unit, target }, samples("quorate"), etcd && samples("etcd"));
    if (!etcd) return result;
    const ratios = results.map(({ ratio }) => ratio);
    return { ...result, ratios, ratio: median(ratios), met: target && meets(median(ratios), target) };
  });
}

/** Three significant digits: a benchmark has no more. */
export function figure(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
}
