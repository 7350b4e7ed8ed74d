import type { Group, Partition, Worker } from "@quorate/api/v1/groups";
import { showBriefly } from "../ownership/value-output.ts";
import { printTable } from "../shared/index.ts";

export function printGroups(groups: (Group | undefined)[]): void {
  printTable(
    ["GROUP", "PARTITIONS", "OWNED", "WORKERS"],
    groups
      .filter((group) => group !== undefined)
      .map(({ name, partitions, owned, workers }) => [name, partitions, owned, workers]),
  );
}

export function printWorkers(workers: Worker[]): void {
  printTable(
    ["WORKER", "STATE", "OWNED", "ASSIGNED", "GIVING UP", "PRESENCE"],
    workers.map((each) => [each.name, stateOf(each), each.owned, each.assigned, each.givingUp, each.presence]),
  );
}

function stateOf({ replaced, draining, owned }: Worker): string {
  if (replaced) return "replaced";
  if (!draining) return "active";
  return owned > 0 ? "draining" : "drained";
}

export function printPartitions(partitions: Partition[], show = showBriefly): void {
  printTable(
    ["PARTITION", "OWNER", "EPOCH", "MOVING TO", "CHECKPOINT"],
    partitions.map(({ number, owner, epoch, assignee, giveUp, checkpoint }) => [
      number,
      owner,
      epoch === 0n ? "" : epoch,
      giveUp !== 0n || assignee !== owner ? assignee : "",
      checkpoint ? show(checkpoint) : "",
    ]),
  );
}
