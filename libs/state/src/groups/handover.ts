import { durationMs } from "@bufbuild/protobuf/wkt";
import type { StoredPartition, StoredWorker } from "@quorate/api/storage/v1/snapshot";
import type { Overdue } from "@quorate/api/v1/groups";
import { type ApplyContext, endOf } from "../context.ts";
import type { LiveGroup, LivePresence, LiveWorker, State } from "../state.ts";
import { assign } from "./assign.ts";
import { putPartition, unowned } from "./group.ts";

/** Works out who is meant to have what, and takes each partition a step toward that. */
export function rebalance(context: ApplyContext, group: LiveGroup): void {
  const { state } = context;
  const active = [...group.byName.values()].filter(({ row }) => !row.draining).map(({ row }) => row.name);
  const staying = new Set(active);
  const owners = ownersOf(group);
  const placements = group.partitions.map(({ assignee, former }, number) => ({
    assignee,
    owner: owners[number]?.name ?? "",
    former: assignee === "" || staying.has(assignee) ? former : assignee,
  }));
  const assignees = assign(placements, active);
  for (let number = 0; number < assignees.length; number++) {
    const assignee = assignees[number] as string;
    const partition = group.partitions[number] as StoredPartition;
    if (assignee !== partition.assignee) {
      const former = placements[number]?.former ?? "";
      putPartition(state, group, number, { ...partition, assignee, former: former === assignee ? "" : former });
    }
    const owner = owners[number];
    const inPlace = owner?.name === assignee && !owner.replaced;
    if (!inPlace && partition.giveUp === 0n) settle(context, group, number);
  }
}

/** By partition. It is several times as fast as looking each owner up by its ID. */
function ownersOf({ partitions, workers }: LiveGroup): (StoredWorker | undefined)[] {
  const owners = new Array<StoredWorker | undefined>(partitions.length).fill(undefined);
  for (const { row, owned } of workers) for (const number of owned) owners[number] = row;
  return owners;
}

/** A free partition goes to its assignee. Any other owner is told to give it up, and that is never taken back. */
function settle({ state, touched }: ApplyContext, group: LiveGroup, number: number): void {
  const partition = group.partitions[number] as StoredPartition;
  const assignee = group.byName.get(partition.assignee);
  const owner = state.workers.get(partition.owner);
  if (!owner) {
    if (!assignee || state.leasePauseMs > 0) return;
    putPartition(state, group, number, { ...partition, owner: assignee.row.id, epoch: ++state.epoch });
  } else if (owner !== assignee && partition.giveUp === 0n) {
    if (owner.givingUp.size === 0) touched.push(owner.row.id);
    const dueMs = endOf(state, Number(owner.row.handoverMs));
    putPartition(state, group, number, { ...partition, giveUp: ++state.epoch, dueMs });
  }
}

/** The owner has let go of the partition, or can no longer count on it. */
export function passOn(context: ApplyContext, owner: LiveWorker, number: number): void {
  const { group, givingUp, row } = owner;
  if (givingUp.size === 1 && givingUp.has(number)) context.touched.push(row.id);
  putPartition(context.state, group, number, unowned(group.partitions[number] as StoredPartition));
  if (!context.unbalanced.has(group)) settle(context, group, number);
}

/** The last renewal that covered a partition came before it was due, so its owner's time is up a `ttl` after that. */
export function expireWorker(context: ApplyContext, id: bigint): void {
  const { state, touched } = context;
  const worker = state.workers.get(id);
  if (!worker) return;
  touched.push(id);
  for (const number of [...worker.givingUp].sort((a, b) => a - b)) {
    const { giveUp, dueMs } = worker.group.partitions[number] as StoredPartition;
    if (Number(dueMs) + ttlOf(state, worker) > state.clockMs) continue;
    if (giveUp > worker.row.taken) worker.row = { ...worker.row, taken: giveUp };
    passOn(context, worker, number);
  }
}

export function ttlOf(state: State, { row }: LiveWorker): number {
  const ttl = state.presences.get(row.presence)?.row.ttl;
  return ttl ? Math.ceil(durationMs(ttl)) : 0;
}

/** What a renewal of the presence would not cover now. */
export function overdueOf(state: State, { workers }: LivePresence): Overdue[] {
  const overdue: Overdue[] = [];
  for (const { row, group, givingUp } of workers.values()) {
    let version = row.taken;
    for (const number of givingUp) {
      const { giveUp, dueMs } = group.partitions[number] as StoredPartition;
      if (dueMs <= state.clockMs && giveUp > version) version = giveUp;
    }
    if (version !== 0n) overdue.push({ $typeName: "quorate.v1.Overdue", claim: row.claim, version });
  }
  return overdue;
}
