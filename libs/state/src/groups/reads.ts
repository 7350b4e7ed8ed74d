import { create } from "@bufbuild/protobuf";
import type { AwaitAssignment } from "@quorate/api/internal/v1/control";
import type { StoredPartition } from "@quorate/api/storage/v1/snapshot";
import type { Refusal } from "@quorate/api/v1/errors";
import {
  type GetAssignmentResponse,
  GetAssignmentResponseSchema,
  type GetGroupRequest,
  type GetGroupResponse,
  GetGroupResponseSchema,
  type Group,
  type ListGroupsRequest,
  type ListGroupsResponse,
  ListGroupsResponseSchema,
  type Partition,
} from "@quorate/api/v1/groups";
import { pageOf, takePage } from "../paging.ts";
import { findOwnPresence, presenceEnded } from "../presences.ts";
import { isRefusal, refuse } from "../refusal.ts";
import type { LiveGroup, LiveWorker, State } from "../state.ts";
import { findGroup, versionOf } from "./group.ts";
import { workerReplaced } from "./workers.ts";

export function summaryOf({ name, partitions, owned, workers }: LiveGroup): Group {
  return { $typeName: "quorate.v1.Group", name, partitions: partitions.length, owned, workers: workers.size };
}

export function countUnowned({ groups }: State): number {
  let count = 0;
  for (const [, { partitions, owned }] of groups.from("")) count += partitions.length - owned;
  return count;
}

export function listGroups(state: State, request: ListGroupsRequest): ListGroupsResponse {
  const { rows, nextPageToken } = pageOf(state.groups, request);
  return create(ListGroupsResponseSchema, { groups: rows.map(summaryOf), nextPageToken });
}

export function getGroup(state: State, request: GetGroupRequest): GetGroupResponse | Refusal {
  const group = findGroup(state, request.group);
  if (isRefusal(group)) return group;
  const assigned = new Map<string, number>();
  for (const { assignee } of group.partitions) assigned.set(assignee, (assigned.get(assignee) ?? 0) + 1);
  const workers = Array.from(group.workers, ({ row: { name, presence, draining, replaced }, owned, givingUp }) => ({
    ...{ name, presence, draining, replaced },
    assigned: replaced ? 0 : (assigned.get(name) ?? 0),
    owned: owned.size,
    givingUp: givingUp.size,
  }));
  const brief = request.withoutCheckpoints;
  const { rows } = takePage(group.partitions.slice(request.from), request.pageSize, brief ? () => 0 : checkpointBytes);
  return create(GetGroupResponseSchema, {
    group: summaryOf(group),
    workers: workers.sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name)),
    partitions: rows.map((row, at) => ({
      ...partitionOf(request.from + at, row),
      ...(brief && { checkpoint: undefined }),
      owner: state.workers.get(row.owner)?.row.name ?? "",
      assignee: row.assignee,
    })),
  });
}

/** Whether `assignmentOf` has something to say. It takes no longer for a worker with many partitions. */
export function assignmentChanged(state: State, asked: AwaitAssignment): boolean {
  const worker = findWorker(state, asked);
  return isRefusal(worker) || worker.version > (asked.request?.afterVersion ?? 0n);
}

export function assignmentOf(state: State, asked: AwaitAssignment): GetAssignmentResponse | Refusal {
  const worker = findWorker(state, asked);
  if (isRefusal(worker)) return worker;
  const { partitions } = worker.group;
  const after = asked.request?.afterVersion ?? 0n;
  const changed = Array.from(worker.owned, (number) => ({ number, row: partitions[number] as StoredPartition }))
    .filter(({ row }) => versionOf(row) > after)
    .sort((a, b) => Number(versionOf(a.row) - versionOf(b.row)));
  const { rows, next } = takePage(changed, 0, ({ row }) => checkpointBytes(row));
  return create(GetAssignmentResponseSchema, {
    changes: rows.map(({ number, row }) => partitionOf(number, row)),
    version: next ? versionOf(next.row) - 1n : state.epoch,
    partitions: partitions.length,
    draining: worker.row.draining,
  });
}

function findWorker(state: State, { request, origin }: AwaitAssignment): LiveWorker | Refusal {
  const { presence: id = 0n, claim = 0n, afterVersion = 0n } = request ?? {};
  const presence = findOwnPresence(state, id, origin);
  if (!presence) return presenceEnded(id);
  const worker = presence.workers.get(claim);
  if (!worker) return refuse("CONDITION_FAILED", `claim ${claim} of presence ${id} is no worker: join a group first`);
  if (worker.row.replaced) return workerReplaced(worker.row);
  if (afterVersion === 0n || afterVersion >= worker.row.taken) return worker;
  return refuse(
    "CONDITION_FAILED",
    "a partition has passed on before this worker heard: stop all work, and join again",
  );
}

function partitionOf(number: number, { epoch, giveUp, saved, checkpoint }: StoredPartition): Partition {
  const $typeName = "quorate.v1.Partition";
  return { $typeName, number, epoch, giveUp, checkpoint: saved ? checkpoint : undefined, owner: "", assignee: "" };
}

function checkpointBytes({ checkpoint }: StoredPartition): number {
  return checkpoint.length;
}
