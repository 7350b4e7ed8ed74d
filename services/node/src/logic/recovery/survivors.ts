import type { Identity, Peer } from "@quorate/api/storage/v1/identity";
import { furthestFirst, type Reach } from "@quorate/policy";
import { clusterVersionOf, generationAfter, maxVersionOf } from "@quorate/state";

/** An entry of the peers file, and whoever answered at its address. */
export interface Survivor {
  readonly peer: Peer;
  readonly identity: Identity | undefined;
  /** As in its profile: the highest that it supports, and that of its state. */
  readonly maxClusterVersion: number;
  readonly clusterVersion: number;
}

/** Why no generation can be founded yet. Undefined if one can. */
export function whyWait(survivors: readonly Survivor[], digest: string, generation: bigint): string | undefined {
  const named = (wrong: (identity: Identity | undefined, survivor: Survivor) => unknown): string =>
    survivors
      .filter((survivor) => wrong(survivor.identity, survivor))
      .map(({ peer }) => peer.name)
      .join(", ");
  const misplaced = named((identity, { peer }) => identity && identity.name !== peer.name);
  if (misplaced) return `a node of another name answers at the address of ${misplaced}: correct the peers file`;
  const differing = named((identity) => identity?.recovery && identity.recovery.digest !== digest);
  if (differing) return `the peers file of ${differing} differs from this node's: give every listed node the same file`;
  const ahead = named((identity) => identity?.foundedFrom === digest && identity.generation > generation);
  if (ahead) return `${ahead} went on in a generation with no seat for this node: empty its data directory, and add it`;
  const unprepared = named((identity) => identity && !identity.recovery);
  if (unprepared) return `waiting for ${unprepared}, running without the peers file: restart with the file in place`;
  const silent = named((identity) => !identity);
  if (silent) return `waiting for ${silent}, not answering: to go on without, give the other nodes a new peers file`;
  const source = furthest(survivors);
  const clusterId = source?.identity?.clusterId;
  if (!clusterId) return "every listed node is blank: list a survivor, or restore a backup on one";
  const version = clusterVersionOf(source);
  const outdated = named((_, survivor) => maxVersionOf(survivor) < version);
  if (outdated) return `the state to recover is at cluster version ${version}: upgrade ${outdated}`;
  const strangers = named((identity) => identity?.clusterId && identity.clusterId !== clusterId);
  return strangers ? `${strangers} and the other listed nodes belong to different clusters` : undefined;
}

/** The survivor whose state wins. A blank one never does. */
export function furthest(survivors: readonly Survivor[]): Survivor | undefined {
  const ahead = (a: Survivor, b: Survivor): number => furthestFirst(reachOf(a), reachOf(b));
  return survivors.filter((survivor) => !reachOf(survivor).blank).sort(ahead)[0];
}

function reachOf({ identity }: Survivor): Reach {
  const { blank = true, lastTerm = 0n, lastIndex = 0n } = identity?.recovery ?? {};
  const { generation = 0n, divergedAt = 0n } = identity ?? {};
  return { blank, generation, diverged: divergedAt > 0n, lastTerm: Number(lastTerm), lastIndex: Number(lastIndex) };
}

export function nextGeneration(survivors: readonly Survivor[], wallMs: number): bigint {
  const known = survivors.map(({ identity }) => identity?.recovery?.minEpoch ?? 0n);
  const [highest = 0n] = known.sort((a, b) => Number(b - a));
  return generationAfter(highest, wallMs);
}

/** False only if the survivors overlap every quorum with disks that are whole, so that the source has every commit. */
export function mayHaveLostWrites(survivors: readonly Survivor[], source: Identity): boolean {
  const recoveries = survivors.flatMap(({ identity }) => identity?.recovery ?? []);
  const whole = new Set(recoveries.map(({ formerDisk }) => formerDisk).filter(Boolean));
  const { voterSets = [] } = source.recovery ?? {};
  const overlapped = voterSets.every(({ disks }) => 2 * disks.filter((disk) => whole.has(disk)).length >= disks.length);
  return voterSets.length === 0 || !overlapped || recoveries.some(({ outdone }) => outdone);
}
