import type { StoredWorker } from "@quorate/api/storage/v1/snapshot";
import type { Refusal } from "@quorate/api/v1/errors";
import type { ApplyContext } from "../context.ts";
import { workerBytes } from "../footprint.ts";
import { refuse } from "../refusal.ts";
import type { LiveWorker, State } from "../state.ts";
import { ensureGroup, putPartition, unowned } from "./group.ts";
import { passOn, ttlOf } from "./handover.ts";

/** It takes its namesake's place, unless it has been replaced itself. */
export function addWorker(state: State, row: StoredWorker): void {
  const group = ensureGroup(state, row.group);
  const worker: LiveWorker = { row, group, owned: new Set(), givingUp: new Set(), version: 0n };
  state.workers.set(row.id, worker);
  state.presences.get(row.presence)?.workers.set(row.claim, worker);
  state.bytes.leases += workerBytes(row);
  group.workers.add(worker);
  if (row.replaced) return;
  const namesake = group.byName.get(row.name);
  if (namesake) namesake.row = { ...namesake.row, replaced: true };
  group.byName.set(row.name, worker);
}

export function removeWorker(context: ApplyContext, worker: LiveWorker): void {
  const { state, unbalanced } = context;
  const { row, group } = worker;
  unbalanced.add(group);
  for (const number of [...worker.owned]) passOn(context, worker, number);
  state.workers.delete(row.id);
  state.presences.get(row.presence)?.workers.delete(row.claim);
  state.bytes.leases -= workerBytes(row);
  group.workers.delete(worker);
  if (!row.replaced) group.byName.delete(row.name);
}

export function drain({ unbalanced }: ApplyContext, worker: LiveWorker): void {
  if (worker.row.draining) return;
  worker.row = { ...worker.row, draining: true };
  unbalanced.add(worker.group);
}

export function workerReplaced({ name, group }: Pick<StoredWorker, "name" | "group">): Refusal {
  const cause = `a newer worker has joined group ${JSON.stringify(group)} as ${JSON.stringify(name)}`;
  return refuse("DUPLICATE_MEMBER", `${cause}: give each running worker a name of its own`);
}

/** For a new generation, before its presences go. Checkpoints stay, and the pause in grants outlasts every worker. */
export function dropWorkers(state: State): void {
  for (const worker of state.workers.values()) state.leasePauseMs = Math.max(state.leasePauseMs, ttlOf(state, worker));
  for (const [, group] of state.groups.from("")) {
    for (const [number, partition] of group.partitions.entries()) {
      const { assignee, former } = partition;
      putPartition(state, group, number, { ...unowned(partition), assignee: "", former: assignee || former });
    }
    group.workers.clear();
    group.byName.clear();
  }
  state.workers.clear();
}
