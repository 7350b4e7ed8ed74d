/** What the assignment knows of one partition. Each is a worker's name, or empty. */
export interface Placement {
  /** Who is meant to have it so far. */
  readonly assignee: string;
  /** Who has it now. It differs from the assignee during a handover. */
  readonly owner: string;
  /** Who had it until it left or was drained. */
  readonly former: string;
}

interface Load {
  readonly name: string;
  /** How many partitions are assigned to it so far. */
  held: number;
  /** How many others were once its own. */
  missed: number;
  /** How many more it is to get. Negative if it has too many. */
  room: number;
}

/**
 * Each partition's assignee. Workers' counts differ by one at most, and no other such assignment changes fewer
 * assignees. Within that, a partition goes back to a worker that had it, and a running one stays before a waiting one.
 * The order of `workers` makes no difference.
 */
export function assign(placements: readonly Placement[], workers: readonly string[]): string[] {
  const loads = new Map(
    workers.toSorted().map((name): [string, Load] => [name, { name, held: 0, missed: 0, room: 0 }]),
  );
  // Looking names up is most of the cost, so it is done once for each partition where that is enough.
  const result = placements.map(({ assignee }) => loads.get(assignee));
  const formers = placements.map(({ former }) => (former === "" ? undefined : loads.get(former)));
  measureLoads([...loads.values()], result, formers);
  const give = (partition: number, load: Load | undefined): void => {
    if (!load || load.room <= 0) return;
    const from = result[partition];
    if (from && from.room >= 0) return;
    if (from) from.room++;
    load.room--;
    result[partition] = load;
  };
  for (let at = 0; at < placements.length; at++) {
    const { assignee, owner } = placements[at] as Placement;
    if (owner !== assignee) give(at, loads.get(owner));
  }
  for (let at = 0; at < placements.length; at++) give(at, formers[at]);

  const takers = [...loads.values()].filter(({ room }) => room > 0);
  const giveToAnyone = (partition: number): void => {
    const taker = takers[takers.length - 1];
    give(partition, taker);
    if (taker?.room === 0) takers.pop();
  };
  for (let at = placements.length - 1; at >= 0 && takers.length > 0; at--) {
    const { assignee, owner } = placements[at] as Placement;
    if (!result[at] || assignee !== owner) giveToAnyone(at);
  }
  for (let at = placements.length - 1; at >= 0 && takers.length > 0; at--) giveToAnyone(at);
  return result.map((load) => load?.name ?? "");
}

/** The remainder of an even share goes to those that have the most, where it saves a move each. */
function measureLoads(loads: Load[], assignees: (Load | undefined)[], formers: (Load | undefined)[]): void {
  for (let at = 0; at < assignees.length; at++) {
    const current = assignees[at];
    const earlier = formers[at];
    if (current) current.held++;
    if (earlier && earlier !== current) earlier.missed++;
  }
  const share = Math.floor(assignees.length / loads.length);
  const remainder = assignees.length % loads.length;
  const keepsMore = ({ held }: Load): number => (held > share ? 1 : 0);
  const ranked = loads.toSorted((a, b) => keepsMore(b) - keepsMore(a) || b.held + b.missed - a.held - a.missed);
  for (const [rank, load] of ranked.entries()) load.room = share + (rank < remainder ? 1 : 0) - load.held;
}
