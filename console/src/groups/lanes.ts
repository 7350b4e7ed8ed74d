import type { Partition, Worker } from "@quorate/api/v1/groups";

/** The partitions that concern one worker's name, by their numbers in order. The name is empty for those with no owner. */
export interface Lane {
  readonly name: string;
  readonly draining: boolean;
  readonly owned: number[];
  readonly leaving: number[];
  readonly arriving: number[];
}

const byName = new Intl.Collator("en", { numeric: true });

export function lanesOf(workers: readonly Worker[], partitions: readonly Partition[]): Lane[] {
  const lanes = new Map<string, Lane>();
  function laneOf(name: string, draining = false): Lane {
    const lane = lanes.get(name) ?? { name, draining, owned: [], leaving: [], arriving: [] };
    lanes.set(name, lane);
    return lane;
  }
  laneOf("");
  for (const { name, draining, replaced } of workers) if (!replaced) laneOf(name, draining);
  for (const { number, owner, assignee, giveUp } of partitions) {
    const moving = owner === "" || owner !== assignee || giveUp > 0n;
    laneOf(owner)[moving ? "leaving" : "owned"].push(number);
    if (moving && assignee) laneOf(assignee).arriving.push(number);
  }
  return [...lanes.values()].sort((a, b) => byName.compare(a.name, b.name));
}

/** An SVG path with one box for each run of numbers, so that a lane is three elements however many partitions it has. */
export function pathOf(numbers: readonly number[]): string {
  let path = "";
  let first = 0;
  for (const [at, number] of numbers.entries()) {
    if (numbers[at - 1] !== number - 1) first = number;
    if (numbers[at + 1] !== number + 1) path += `M${first} 0H${number + 1}V1H${first}z`;
  }
  return path;
}
