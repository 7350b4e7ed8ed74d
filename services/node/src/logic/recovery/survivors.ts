import type { Identity, Peer } from "@quorate/api/storage/v1/identity";

/** An entry of the peers file, and whoever answered at its address. */
export interface Survivor {
  readonly peer: Peer;
  readonly identity: Identity | undefined;
}

/** Why no generation can be founded yet. Undefined if one can. */
export function whyWait(survivors: readonly Survivor[], digest: string, generation: bigint): string | undefined {
  const named = (wrong: (identity: Identity | undefined, peer: Peer) => unknown): string =>
    survivors
      .filter(({ identity, peer }) => wrong(identity, peer))
      .map(({ peer }) => peer.name)
      .join(", ");
  const misplaced = named((identity, peer) => identity && identity.name !== peer.name);
  if (misplaced) return `a node of another name answers at the address of ${misplaced}: correct the peers file`;
  const differing = named((identity) => identity?.recovery && identity.recovery.digest !== digest);
  if (differing) return `the peers file of ${differing} differs from this node's: give every listed node the same file`;
  const ahead = named((identity) => identity?.foundedFrom === digest && identity.generation > generation);
  if (ahead) return `${ahead} went on in a generation with no seat for this node: empty its data directory, and add it`;
  const unprepared = named((identity) => identity && !identity.recovery);
  if (unprepared) return `waiting for ${unprepared}, running without the peers file: restart with the file in place`;
  const silent = named((identity) => !identity);
  if (silent) return `waiting for ${silent}, not answering: to go on without, give the other nodes a new peers file`;
  const clusterId = furthest(survivors)?.identity?.clusterId;
  if (!clusterId) return "every listed node is blank: list a survivor, or restore a backup on one";
  const strangers = named((identity) => identity?.clusterId && identity.clusterId !== clusterId);
  return strangers ? `${strangers} and the other listed nodes belong to different clusters` : undefined;
}

/** The survivor whose state wins: by generation, then last term, then last index. A blank one never does. */
export function furthest(survivors: readonly Survivor[]): Survivor | undefined {
  const ahead = (a: Survivor, b: Survivor): number =>
    Number(
      (b.identity?.generation ?? 0n) - (a.identity?.generation ?? 0n) ||
        (b.identity?.recovery?.lastTerm ?? 0n) - (a.identity?.recovery?.lastTerm ?? 0n) ||
        (b.identity?.recovery?.lastIndex ?? 0n) - (a.identity?.recovery?.lastIndex ?? 0n),
    );
  return survivors.filter(({ identity }) => identity?.recovery?.blank === false).sort(ahead)[0];
}

/** The clock in microseconds outruns any epoch that a lost node issued, unless the clock is wrong. */
export function nextGeneration(survivors: readonly Survivor[], wallMs: number): bigint {
  let generation = BigInt(Math.floor(wallMs)) * 1000n;
  for (const { identity } of survivors) {
    const known = identity?.recovery?.minEpoch ?? 0n;
    if (known >= generation) generation = known + 1n;
  }
  return generation;
}
