/** Whose history an answer belongs to. An authority that knows of no cluster shows generation 0. */
export interface Lineage {
  /** Empty if it is not known. An authority of version 0.1 never says. */
  readonly clusterId: string;
  readonly generation: bigint;
}

export const lineageHeaders = { clusterId: "quorate-cluster", generation: "quorate-generation" } as const;

export function lineageOf(headers: Pick<Headers, "get">): Lineage {
  const generation = headers.get(lineageHeaders.generation) ?? "";
  const clusterId = headers.get(lineageHeaders.clusterId) ?? "";
  return { clusterId, generation: /^\d{1,20}$/.test(generation) ? BigInt(generation) : 0n };
}

export function setLineage(headers: Pick<Headers, "set">, { clusterId, generation }: Lineage): void {
  if (generation === 0n) return;
  headers.set(lineageHeaders.generation, String(generation));
  if (clusterId !== "") headers.set(lineageHeaders.clusterId, clusterId);
}

/** Whether `shown` may issue epochs that `seen` already has. A higher generation starts above them, in any cluster. */
export function hasLost(shown: Lineage, seen: Lineage): boolean {
  if (shown.generation === 0n) return false;
  if (shown.generation !== seen.generation) return shown.generation < seen.generation;
  return shown.clusterId !== seen.clusterId && shown.clusterId !== "" && seen.clusterId !== "";
}

/** The message of CLUSTER_LOST, given that `hasLost` holds. */
export function describeLoss(authority: string, shown: Lineage, seen: Lineage): string {
  const cause = `${authority} serves ${nameOf(shown)}, which lacks the history of ${nameOf(seen)} that this client has seen`;
  const next = "point it at the right nodes, restore a backup, or run `quorate bootstrap --new-cluster` on empty ones";
  return `${cause}, so epochs could fall: ${next} (see docs/recovery.md)`;
}

function nameOf({ clusterId, generation }: Lineage): string {
  // An authority repeats what a request says, which may be of any length.
  return `generation ${generation}${clusterId && ` of cluster ${clusterId.slice(0, 32)}`}`;
}
