import { create } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Head } from "@quorate/api/internal/v1/audit";
import { type Record, type VerifyChainResponse, VerifyChainResponseSchema } from "@quorate/api/v1/audit";
import { epochPast } from "@quorate/state";
import { type Fault, type Inspection, inspect } from "./inspect.ts";
import { toRecord } from "./row.ts";
import type { State, Store } from "./store.ts";

export interface Cluster {
  /** How many of the newest records the nodes keep. */
  readonly kept: bigint;
  /** The records that a node has after this one, or undefined if none answers. */
  read(after: bigint): Promise<readonly Record[] | undefined>;
}

/** Checks the stored chain, and then that it is the cluster's. */
export async function verifyChain(
  store: Store,
  cluster: Cluster,
  clusterHead: Head | undefined,
  signal?: AbortSignal,
): Promise<VerifyChainResponse> {
  const state = store.state();
  const fall = clusterHead && fallOf(clusterHead, state);
  const head = fall ? undefined : clusterHead;
  const found = await inspect(store, signal);
  let fault = found.fault ?? (head && (await compare(store, cluster, head, found)));
  // Hashes can be made anew, so the first link that fails may come well after the first record that differs.
  if (fault) fault = (await firstDifference(store, cluster, 0n, fault.sequence)) ?? fault;
  if (state.damage) fault = { sequence: state.damaged_sequence, problem: state.damage };
  if (store.state().generation !== state.generation) {
    throw new ConnectError("the cluster was recovered during the check: verify again", Code.ResourceExhausted);
  }
  return create(VerifyChainResponseSchema, {
    clusterId: state.cluster_id,
    intact: !fault && !fall,
    minEpoch: fall ? epochPast(state.generation) : 0n,
    records: found.checked,
    firstBadSequence: fault?.sequence,
    problem: [fault?.problem, fall].filter(Boolean).join("; "),
    compared: head !== undefined,
    headSequence: head?.sequence,
    headHash: head?.hash,
    recoveries: found.recoveries.map(toRecord),
    lostRecords: found.lost.map(toRecord),
    lostCount: found.lostCount,
    gaps: found.gaps.map(toRecord),
  });
}

/** Why the sink will never follow the cluster that has this head. */
function fallOf({ clusterId, generation }: Head, state: State): string | undefined {
  const stranger = clusterId !== "" && clusterId !== state.cluster_id;
  if (generation > state.generation || (generation === state.generation && !stranger)) return undefined;
  const runs = `the nodes run generation ${generation}${stranger ? ` of cluster ${clusterId}` : ""}`;
  const remedy = `restore a backup with --min-epoch ${epochPast(state.generation)}`;
  return `${runs}, and the sink has seen generation ${state.generation} of cluster ${state.cluster_id}: ${remedy}`;
}

async function compare(store: Store, cluster: Cluster, head: Head, found: Inspection): Promise<Fault | undefined> {
  const { end, lastSkipped } = found;
  if (end < head.sequence || store.state().generation < head.generation) {
    const problem = `the sink's chain ends at record ${end}, short of the cluster's head: check that it reaches the nodes`;
    return { sequence: end + 1n, problem };
  }
  // A forged gap would cut the older records loose from the head.
  if (lastSkipped > 0n && lastSkipped > end - cluster.kept) {
    return { sequence: lastSkipped, problem: `record ${lastSkipped} is in a gap, although the cluster keeps it` };
  }
  if (head.sequence > 0n && hashAt(store, head.sequence) !== head.hash) return differs(head.sequence);
  // What lies past the head was committed since it was read, or made up.
  return firstDifference(store, cluster, head.sequence, end);
}

async function firstDifference(store: Store, cluster: Cluster, after: bigint, end: bigint): Promise<Fault | undefined> {
  for (let cursor = after; cursor < end; ) {
    const records = await cluster.read(cursor);
    if (!records) return undefined;
    if (records.length === 0) return { sequence: cursor + 1n, problem: `the cluster has no record ${cursor + 1n}` };
    for (const { sequence, hash } of records) {
      if (sequence > end) return undefined;
      const stored = hashAt(store, sequence);
      if (stored === undefined) return sequence > store.state().cursor ? undefined : missing(sequence);
      if (stored !== hash) return differs(sequence);
      cursor = sequence;
    }
  }
  return undefined;
}

function hashAt(store: Store, sequence: bigint): string | undefined {
  return store.rows("WHERE sequence = ? AND lost = 0", sequence)[0]?.hash;
}

function differs(sequence: bigint): Fault {
  return { sequence, problem: `record ${sequence} is not the one that the cluster holds` };
}

function missing(sequence: bigint): Fault {
  return { sequence, problem: `record ${sequence} is missing` };
}
