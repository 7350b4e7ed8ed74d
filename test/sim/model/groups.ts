import { durationMs } from "@bufbuild/protobuf/wkt";
import type {
  DrainWorkerRequest,
  GrowGroupRequest,
  JoinGroupRequest,
  ReleasePartitionRequest,
  SaveCheckpointRequest,
} from "@quorate/api/v1/groups";
import { textOf } from "./describe.ts";
import type { Ending } from "./leases.ts";
import type { Sequence } from "./sequence.ts";

export interface Worker {
  readonly id: bigint;
  readonly name: string;
  readonly presence: bigint;
  readonly claim: bigint;
  readonly ttlMs: number;
  readonly handoverMs: number;
  draining: boolean;
  replaced: boolean;
  /** The newest `give_up` of a partition that it lost without releasing it. */
  taken: bigint;
}

/** One worker's time with one partition. */
export interface Tenure {
  readonly worker: Worker;
  readonly epoch: bigint;
  sequence: bigint;
  giveUp?: { readonly version: bigint; readonly dueMs: number };
}

export interface Part {
  /** As in `g/3`. */
  readonly name: string;
  assignee: string;
  tenure?: Tenure | undefined;
  checkpoint?: string;
}

export interface Team {
  readonly name: string;
  readonly parts: Part[];
  workers: Worker[];
  /** By name, the presence in which an operator drained a worker. */
  readonly drained: Record<string, bigint | undefined>;
}

/** What commands do to groups. Who is then told to give up, and who is given what, is for `handovers.ts`. */
export class GroupModel {
  readonly all = new Map<string, Team>();
  /** Told when a partition gets an owner, and when it loses one. */
  onChange: ((partition: string, epoch: bigint) => void) | undefined;
  /** The checkpoint that each epoch began with, and then every one that it saved. */
  readonly checkpoints = new Map<bigint, (string | undefined)[]>();
  /** The epochs that ended by their worker's own act. */
  readonly released = new Set<bigint>();
  readonly #sequence: Sequence;

  constructor(sequence: Sequence) {
    this.#sequence = sequence;
  }

  /** Each worker of a presence, with its group. */
  workersOf(presence: bigint): { team: Team; worker: Worker }[] {
    return [...this.all.values()].flatMap((team) =>
      team.workers.filter((worker) => worker.presence === presence).map((worker) => ({ team, worker })),
    );
  }

  /** For a claim that is a worker already. */
  rejoin(worker: Worker, { drain }: JoinGroupRequest): string {
    if (worker.replaced) return "DUPLICATE_MEMBER";
    worker.draining ||= drain;
    return "none";
  }

  join(request: JoinGroupRequest, ttlMs: number): string {
    const { presence, claim, group, partitions, member: name, handover, drain, orMore, previousPresence } = request;
    const handoverMs = handover ? durationMs(handover) : ttlMs;
    if (handoverMs > this.#sequence.maxLeaseMs) return "LIMIT_EXCEEDED";
    const team = this.all.get(group) ?? { name: group, parts: [], workers: [], drained: {} };
    const size = team.parts.length;
    if ((partitions < size && !orMore) || (partitions > size && team.workers.length > 0)) return "INVALID_REQUEST";
    const namesake = team.workers.find((worker) => worker.name === name && !worker.replaced);
    if (namesake && (namesake.presence - presence || namesake.claim - claim) > 0n) return "DUPLICATE_MEMBER";
    if (namesake && previousPresence && namesake.presence > previousPresence) {
      this.#sequence.reached("a worker that came back found its successor");
      return "DUPLICATE_MEMBER";
    }
    if (namesake) {
      namesake.replaced = true;
      this.#sequence.reached("a worker replaced its namesake");
    }
    const stays = request.firstPresence > 0n && request.firstPresence <= (team.drained[name] ?? 0n);
    if (!stays) team.drained[name] = undefined;
    if (stays && !drain) this.#sequence.reached("a worker came back to a drain that it had not heard of");
    const draining = drain || stays;
    const id = this.#sequence.nextSerial();
    team.workers.push({ id, name, presence, claim, ttlMs, handoverMs, draining, replaced: false, taken: 0n });
    this.all.set(group, team);
    extend(team, partitions);
    return "none";
  }

  leave(team: Team, worker: Worker, how: Ending): void {
    for (const part of team.parts) if (part.tenure?.worker === worker) this.#free(part, how);
    team.workers = team.workers.filter((each) => each !== worker);
  }

  save({ group, partition, epoch, checkpoint, sequence }: SaveCheckpointRequest): string {
    const part = this.all.get(group)?.parts[partition];
    if (part?.tenure?.epoch !== epoch) {
      this.#sequence.reached("a past owner's checkpoint was refused");
      return "STALE_EPOCH";
    }
    if (sequence < part.tenure.sequence) {
      this.#sequence.reached("a checkpoint that was held up was refused");
      return "CONDITION_FAILED";
    }
    part.tenure.sequence = sequence;
    part.checkpoint = textOf(checkpoint);
    this.checkpoints.get(epoch)?.push(part.checkpoint);
    return "none";
  }

  release({ presence, claim, partition, epoch }: ReleasePartitionRequest): string {
    for (const { team, worker } of this.workersOf(presence)) {
      const part = team.parts[partition];
      if (worker.claim === claim && part?.tenure?.worker === worker && part.tenure.epoch === epoch)
        this.#free(part, "RELEASED");
    }
    return "none";
  }

  grow({ group, partitions }: GrowGroupRequest): string {
    const team = this.all.get(group);
    if (!team) return "UNKNOWN_KEY";
    if (partitions < team.parts.length) return "INVALID_REQUEST";
    if (partitions > team.parts.length && team.workers.length > 0) this.#sequence.reached("a working group grew");
    extend(team, partitions);
    return `${partitions} partitions`;
  }

  drain({ group, member }: DrainWorkerRequest): string {
    const team = this.all.get(group);
    const worker = team?.workers.find(({ name, replaced }) => name === member && !replaced);
    if (!team) return "UNKNOWN_KEY";
    if (!worker) return team.drained[member] ? `${team.parts.length} partitions` : "UNKNOWN_KEY";
    worker.draining = true;
    team.drained[member] = worker.presence;
    this.#sequence.reached("an operator drained a worker");
    return `${team.parts.length} partitions`;
  }

  delete(name: string): string {
    const team = this.all.get(name);
    if (!team) return "UNKNOWN_KEY";
    if (team.workers.length > 0) return "LEASE_HELD";
    this.all.delete(name);
    this.#sequence.note(`group ${name}`, "none");
    this.#sequence.reached("a group was deleted");
    return `${team.parts.length} partitions`;
  }

  /** What a renewal must say of the partitions that it does not cover. */
  overdue(presence: bigint): string {
    const { clockMs, reached } = this.#sequence;
    const workers = this.workersOf(presence).sort((a, b) => Number(a.worker.claim - b.worker.claim));
    const lines = workers.map(({ team, worker }) => {
      let newest = worker.taken;
      for (const { tenure } of team.parts) {
        const giveUp = tenure?.worker === worker ? tenure.giveUp : undefined;
        if (giveUp && giveUp.dueMs <= clockMs && giveUp.version > newest) newest = giveUp.version;
      }
      if (newest) reached("a renewal did not cover a partition");
      return newest ? `, claim ${worker.claim} is overdue to ${newest}` : "";
    });
    return lines.join("");
  }

  /** No renewal from `dueMs` on has covered the partition, so a `ttl` later it is nobody's. */
  expire(id: bigint): void {
    for (const part of [...this.all.values()].flatMap(({ parts }) => parts)) {
      const { worker, giveUp } = part.tenure ?? {};
      if (worker?.id !== id || !giveUp || this.#sequence.clockMs < giveUp.dueMs + worker.ttlMs) continue;
      if (giveUp.version > worker.taken) worker.taken = giveUp.version;
      this.#sequence.reached("a partition was taken from a live worker");
      this.#free(part, "EXPIRED");
    }
  }

  recover(): void {
    for (const team of this.all.values()) {
      team.workers = [];
      for (const part of team.parts) Object.assign(part, { assignee: "", tenure: undefined });
      if (team.parts.some(({ checkpoint }) => checkpoint)) this.#sequence.reached("a recovery kept checkpoints");
    }
  }

  #free(part: Part, how: Ending): void {
    const { epoch } = part.tenure as Tenure;
    part.tenure = undefined;
    if (how === "RELEASED") this.released.add(epoch);
    this.onChange?.(part.name, epoch);
  }
}

function extend({ name, parts }: Team, size: number): void {
  while (parts.length < size) parts.push({ name: `${name}/${parts.length}`, assignee: "" });
}
