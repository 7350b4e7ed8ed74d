import { create } from "@bufbuild/protobuf";
import { type StoredPartition, StoredPartitionSchema, type StoredPartitions } from "@quorate/api/storage/v1/snapshot";
import type { Refusal } from "@quorate/api/v1/errors";
import { drainBytes, groupBytes, partitionBytes, valueBytes } from "../footprint.ts";
import { refuse } from "../refusal.ts";
import type { LiveGroup, State } from "../state.ts";
import { noBytes, ownBytes } from "../values.ts";

const blank: StoredPartition = { ...create(StoredPartitionSchema), checkpoint: noBytes };

/** Few enough that full checkpoints fit in one chunk of a snapshot. */
const partitionsInRow = 32;

export function findGroup(state: State, name: string): LiveGroup | Refusal {
  return state.groups.get(name) ?? refuse("UNKNOWN_KEY", `there is no group ${JSON.stringify(name)}`);
}

/** A new group has no partitions yet. */
export function ensureGroup(state: State, name: string): LiveGroup {
  const known = state.groups.get(name);
  if (known) return known;
  const group: LiveGroup = { name, partitions: [], owned: 0, workers: new Set(), byName: new Map(), drains: new Map() };
  state.groups.set(name, group);
  state.bytes.groups += groupBytes(name);
  return group;
}

export function dropGroup(state: State, { name, partitions, drains }: LiveGroup): void {
  state.groups.delete(name);
  state.bytes.groups -= groupBytes(name);
  for (const { checkpoint } of partitions) state.bytes.groups -= partitionBytes + valueBytes(checkpoint);
  for (const worker of drains.keys()) state.bytes.groups -= drainBytes(worker);
}

export function growTo(state: State, group: LiveGroup, count: number): void {
  while (group.partitions.length < count) putPartition(state, group, group.partitions.length, blank);
}

/** Every change to a partition comes through here, which keeps the counts and the workers' indexes true. */
export function putPartition(state: State, group: LiveGroup, number: number, next: StoredPartition): void {
  const old = group.partitions[number];
  group.partitions[number] = inOneShape(next);
  state.bytes.groups += valueBytes(next.checkpoint) + (old ? -valueBytes(old.checkpoint) : partitionBytes);
  if (old?.owner === next.owner && old.epoch === next.epoch && old.giveUp === next.giveUp) return;
  const [before, after] = [state.workers.get(old?.owner ?? 0n), state.workers.get(next.owner)];
  if (before) {
    before.owned.delete(number);
    before.givingUp.delete(number);
    group.owned--;
  }
  if (!after) return;
  after.owned.add(number);
  if (next.giveUp !== 0n) after.givingUp.add(number);
  group.owned++;
  if (versionOf(next) > after.version) after.version = versionOf(next);
}

/** V8 gives a copy of a copy a hidden class of its own, and a pass over rows of many classes is several times slower. */
function inOneShape(row: StoredPartition): StoredPartition {
  const { $typeName, assignee, former, owner, epoch, giveUp, dueMs, checkpoint, saved, sequence } = row;
  return { $typeName, assignee, former, owner, epoch, giveUp, dueMs, checkpoint, saved, sequence };
}

/** When its owner was last told something about it. */
export function versionOf({ giveUp, epoch }: StoredPartition): bigint {
  return giveUp || epoch;
}

export function unowned(partition: StoredPartition): StoredPartition {
  return { ...partition, owner: 0n, epoch: 0n, giveUp: 0n, dueMs: 0n, sequence: 0n };
}

export function freezePartitions(state: State): Iterable<StoredPartitions[]> {
  const frozen = Array.from(state.groups.from(""), ([group, { partitions }]) => ({ group, all: partitions.slice() }));
  return (function* rows(): Generator<StoredPartitions[]> {
    for (const { group, all } of frozen) {
      for (let at = 0; at < all.length; at += partitionsInRow) {
        yield [
          { $typeName: "quorate.storage.v1.StoredPartitions", group, partitions: all.slice(at, at + partitionsInRow) },
        ];
      }
    }
  })();
}

export function addPartitions(state: State, stored: StoredPartitions): void {
  const group = ensureGroup(state, stored.group);
  for (const partition of stored.partitions) {
    const assignee = group.byName.get(partition.assignee)?.row.name ?? partition.assignee;
    const row = { ...partition, assignee, checkpoint: ownBytes(partition.checkpoint) };
    putPartition(state, group, group.partitions.length, row);
  }
}
