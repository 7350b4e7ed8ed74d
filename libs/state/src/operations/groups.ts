import { OwnershipService, type Result } from "@quorate/api/v1/ownership";
import { checkBytes } from "../byte-limit.ts";
import { partitionBytes } from "../footprint.ts";
import { keepDrain } from "../groups/drains.ts";
import { dropGroup, findGroup, growTo } from "../groups/group.ts";
import { summaryOf } from "../groups/reads.ts";
import { drain } from "../groups/workers.ts";
import { limits } from "../limits.ts";
import { isRefusal, refuse } from "../refusal.ts";
import { noResult, refusedResult } from "../results.ts";
import type { LiveGroup } from "../state.ts";
import { checkName, checkPartitionCount } from "../validation.ts";
import { defineCommand } from "./operation.ts";

const { method } = OwnershipService;

const common = {
  scope: "ownership:write",
  version: 2,
  names: ({ group }: { group: string }): string[] => [group],
  respond: ({ group }: Result): Pick<Result, "group"> => ({ group }),
} as const;

function groupResult(group: LiveGroup): Result {
  return { ...noResult, group: summaryOf(group) };
}

export const growGroup = defineCommand({
  ...common,
  method: method.growGroup,
  command: "growGroup",
  fields: { group: 2, partitions: 2, idempotencyKey: 2 },
  weigh: () => limits.rebalanceWeight,
  check: ({ group, partitions }) => checkName("group name", group) ?? checkPartitionCount(partitions),
  apply({ state, unbalanced }, request) {
    const group = findGroup(state, request.group);
    if (isRefusal(group)) return refusedResult(group);
    const count = group.partitions.length;
    const refusal =
      request.partitions < count
        ? refuse("INVALID_REQUEST", `group ${JSON.stringify(group.name)} has ${count} partitions, and never shrinks`)
        : checkBytes(state, (request.partitions - count) * partitionBytes);
    if (refusal) return refusedResult(refusal);
    growTo(state, group, request.partitions);
    unbalanced.add(group);
    return groupResult(group);
  },
});

export const drainWorker = defineCommand({
  ...common,
  method: method.drainWorker,
  command: "drainWorker",
  fields: { group: 2, member: 2, idempotencyKey: 2 },
  check: ({ group, member }) =>
    checkName("group name", group) ?? checkName("member name", member, limits.workerNameBytes),
  apply(context, request) {
    const group = findGroup(context.state, request.group);
    if (isRefusal(group)) return refusedResult(group);
    const worker = group.byName.get(request.member);
    if (!worker) {
      if (group.drains.has(request.member)) return groupResult(group);
      const message = `group ${JSON.stringify(group.name)} has no worker ${JSON.stringify(request.member)}`;
      return refusedResult(refuse("UNKNOWN_KEY", message));
    }
    drain(context, worker);
    keepDrain(context.state, group, request.member, worker.row.presence);
    return groupResult(group);
  },
});

export const deleteGroup = defineCommand({
  ...common,
  method: method.deleteGroup,
  command: "deleteGroup",
  deletes: true,
  fields: { group: 2, idempotencyKey: 2 },
  check: ({ group }) => checkName("group name", group),
  apply({ state }, request) {
    const group = findGroup(state, request.group);
    if (isRefusal(group)) return refusedResult(group);
    const [worker] = group.workers;
    if (worker) {
      const { name: holder } = worker.row;
      const message = `group ${JSON.stringify(group.name)} still has workers, such as ${JSON.stringify(holder)}: stop them first`;
      return refusedResult({ ...refuse("LEASE_HELD", message), holder });
    }
    dropGroup(state, group);
    return groupResult(group);
  },
});
