import { create } from "@bufbuild/protobuf";
import { type Duration, durationMs } from "@bufbuild/protobuf/wkt";
import { StoredWorkerSchema } from "@quorate/api/storage/v1/snapshot";
import type { Refusal } from "@quorate/api/v1/errors";
import type { JoinGroupRequest } from "@quorate/api/v1/groups";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { checkBytes } from "../byte-limit.ts";
import { type ApplyContext, nextSerial } from "../context.ts";
import { groupBytes, partitionBytes, valueBytes, workerBytes } from "../footprint.ts";
import { dropDrain } from "../groups/drains.ts";
import { ensureGroup, growTo, putPartition } from "../groups/group.ts";
import { passOn } from "../groups/handover.ts";
import { addWorker, drain, workerReplaced } from "../groups/workers.ts";
import { limits } from "../limits.ts";
import { checkNewClaim, claimInUse, findOwnPresence, presenceEnded, stampPresence } from "../presences.ts";
import { refuse } from "../refusal.ts";
import { noResult, refusedResult } from "../results.ts";
import type { LiveGroup, LivePresence, LiveWorker, State } from "../state.ts";
import { checkName, checkNumber, checkPartitionCount, checkRoom, checkTtl, checkTtlForm } from "../validation.ts";
import { checkValue, ownBytes } from "../values.ts";
import { defineCommand } from "./operation.ts";

const { method } = OwnershipService;
const common = { scope: "ownership:write", version: 2, repeatable: true, respond: () => ({}) } as const;

export const joinGroup = defineCommand({
  ...common,
  method: method.joinGroup,
  command: "joinGroup",
  fields: {
    presence: 2,
    claim: 2,
    group: 2,
    partitions: 2,
    member: 2,
    handover: 2,
    drain: 2,
    orMore: 2,
    previousPresence: 2,
    firstPresence: 2,
  },
  names: ({ group }) => [group],
  weigh: () => limits.rebalanceWeight,
  check: ({ presence, claim, group, partitions, member, handover }) =>
    checkNumber("presence", presence) ??
    checkNumber("claim", claim) ??
    checkName("group name", group) ??
    checkName("member name", member, limits.workerNameBytes) ??
    checkPartitionCount(partitions) ??
    checkHandover(handover),
  apply(context, request, { origin }) {
    const presence = findOwnPresence(context.state, request.presence, origin);
    if (!presence) return refusedResult(presenceEnded(request.presence));
    stampPresence(context, presence);
    const worker = presence.workers.get(request.claim);
    const refusal = worker ? joinAgain(context, worker, request) : joinAnew(context, presence, request);
    return refusal ? refusedResult(refusal) : noResult;
  },
});

export const saveCheckpoint = defineCommand({
  ...common,
  method: method.saveCheckpoint,
  command: "saveCheckpoint",
  // Once the partition has passed on, a copy would be refused although the first was stored.
  repeatable: false,
  fields: { group: 2, partition: 2, epoch: 2, checkpoint: 2, sequence: 2 },
  names: ({ group }) => [group],
  check: ({ group, epoch, checkpoint }) =>
    checkName("group name", group) ??
    checkNumber("epoch", epoch) ??
    checkValue("checkpoint", checkpoint, limits.recordValueBytes),
  apply({ state }, { group: name, partition: number, epoch, checkpoint, sequence }) {
    const group = state.groups.get(name);
    const partition = group?.partitions[number];
    if (!group || partition?.epoch !== epoch) {
      const message = `partition ${number} of group ${JSON.stringify(name)} is not owned at epoch ${epoch}: stop its work`;
      return refusedResult({ ...refuse("STALE_EPOCH", message), epoch: partition?.epoch ?? 0n });
    }
    if (sequence < partition.sequence) {
      const message = `save ${sequence} is older than save ${partition.sequence}, which is stored`;
      return refusedResult(refuse("CONDITION_FAILED", message));
    }
    const full = checkBytes(state, valueBytes(checkpoint) - valueBytes(partition.checkpoint));
    if (full) return refusedResult(full);
    putPartition(state, group, number, { ...partition, checkpoint: ownBytes(checkpoint), saved: true, sequence });
    return noResult;
  },
});

export const releasePartition = defineCommand({
  ...common,
  method: method.releasePartition,
  command: "releasePartition",
  urgent: true,
  fields: { presence: 2, claim: 2, partition: 2, epoch: 2 },
  names: () => [],
  check: ({ presence, claim, epoch }) =>
    checkNumber("presence", presence) ?? checkNumber("claim", claim) ?? checkNumber("epoch", epoch),
  apply(context, { presence, claim, partition, epoch }, { origin }) {
    const worker = findOwnPresence(context.state, presence, origin)?.workers.get(claim);
    if (worker?.owned.has(partition) && worker.group.partitions[partition]?.epoch === epoch) {
      passOn(context, worker, partition);
    }
    return noResult;
  },
});

function checkHandover(handover: Duration | undefined): Refusal | undefined {
  if (handover && handover.seconds < 0n) return refuse("INVALID_REQUEST", "the handover cannot be negative");
  return checkTtlForm(handover, "handover");
}

function joinAgain(context: ApplyContext, worker: LiveWorker, request: JoinGroupRequest): Refusal | undefined {
  const { row } = worker;
  if (row.group !== request.group || row.name !== request.member) return claimInUse(row.claim);
  if (row.replaced) return workerReplaced(row);
  if (request.drain) drain(context, worker);
  return undefined;
}

function joinAnew(context: ApplyContext, presence: LivePresence, request: JoinGroupRequest): Refusal | undefined {
  const { state, unbalanced } = context;
  const { claim, group: name, member, partitions, firstPresence, handover = presence.row.ttl } = request;
  const known = state.groups.get(name);
  const added = Math.max(0, partitions - (known?.partitions.length ?? 0));
  const bytes = workerBytes({ group: name, name: member }) + added * partitionBytes + (known ? 0 : groupBytes(name));
  const refusal =
    checkNewClaim(presence, claim, name) ??
    checkTtl(state, presence.row.ttl) ??
    checkTtl(state, request.handover, "handover") ??
    (known ? checkEntry(known, request) : checkGroupCount(state)) ??
    checkPresenceRoom(presence) ??
    checkRoom(state, known ? 0 : 1, bytes);
  if (refusal) return refusal;
  const group = ensureGroup(state, name);
  growTo(state, group, partitions);
  const stillDrained = firstPresence !== 0n && firstPresence <= (group.drains.get(member) ?? 0n);
  if (!stillDrained) dropDrain(state, group, member);
  const draining = request.drain || stillDrained;
  const handoverMs = BigInt(Math.ceil(handover ? durationMs(handover) : 0));
  const row = { id: nextSerial(context), group: group.name, name: member, presence: presence.row.id, claim };
  addWorker(state, create(StoredWorkerSchema, { ...row, handoverMs, draining }));
  unbalanced.add(group);
  return undefined;
}

function checkEntry(
  group: LiveGroup,
  { presence, claim, member, partitions, orMore, previousPresence }: JoinGroupRequest,
): Refusal | undefined {
  const count = group.partitions.length;
  const quoted = JSON.stringify(group.name);
  const differs = `group ${quoted} has ${count} partitions, and this worker asks for ${partitions}`;
  if (partitions < count && !orMore) {
    return refuse("INVALID_REQUEST", `${differs}: a group never shrinks, so join with ${count}, or use a new group`);
  }
  if (partitions > count && group.workers.size > 0) {
    return refuse("INVALID_REQUEST", `${differs}: join with ${count}, or first add some with \`quorate group grow\``);
  }
  const namesake = group.byName.get(member)?.row;
  const since = previousPresence !== 0n && previousPresence < presence ? previousPresence : presence;
  if (namesake && (namesake.presence > since || (namesake.presence === presence && namesake.claim > claim))) {
    return workerReplaced(namesake);
  }
  if (group.workers.size < limits.workersPerGroup) return undefined;
  return refuse("LIMIT_EXCEEDED", `group ${quoted} has reached the limit of ${limits.workersPerGroup} workers`);
}

function checkGroupCount({ groups }: State): Refusal | undefined {
  if (groups.size < limits.groups) return undefined;
  return refuse("LIMIT_EXCEEDED", `the limit of ${limits.groups} groups is reached: delete some`);
}

/** Each renewal looks at all of a presence's workers, and its news may list them all. */
function checkPresenceRoom({ workers }: LivePresence): Refusal | undefined {
  if (workers.size < limits.claimsInNews) return undefined;
  return refuse("LIMIT_EXCEEDED", `the presence has reached the limit of ${limits.claimsInNews} workers: open another`);
}
