import { durationMs } from "@bufbuild/protobuf/wkt";
import type { Batch, Expiry, Revocation } from "@quorate/api/storage/v1/log";
import type { AcquireLeaseRequest, Command, TransactRequest } from "@quorate/api/v1/ownership";
import type { Condition } from "@quorate/api/v1/records";
import { textOf } from "./describe.ts";
import { GroupModel } from "./groups.ts";
import { handOver, type Observe } from "./handovers.ts";
import { KeyModel } from "./keys.ts";
import { hasOwnTime, LeaseModel, type Tenancy } from "./leases.ts";
import { PresenceModel } from "./presences.ts";
import { RecordModel } from "./records.ts";
import { carryOut, type Plan, Sequence } from "./sequence.ts";

export const releasedCommands = ["assign", "transfer", "advance", "forget", "acquire", "renew", "release"];

/**
 * Ownership as one sequential program, sharing no code with the product. Run over the committed log,
 * it gives the one order in which a history must be linearizable.
 */
export class Model extends Sequence {
  /**
   * What each operation answered, by its trace ID, and for each entry that applied it. A second entry does nothing if
   * the operation has a session or a key.
   */
  readonly results = new Map<string, string[]>();
  /** Told when an operator ends a lease behind its holder's back. */
  onOust: ((epoch: bigint) => void) | undefined;
  readonly keys = new KeyModel(this);
  readonly records = new RecordModel(this);
  readonly leases = new LeaseModel(this);
  readonly groups = new GroupModel(this);
  readonly presences = new PresenceModel(this, this.leases, this.groups);

  /** Says whether the operation was new. The model has no limits, so it asks which commands met a full share. */
  batch(operation: string, batch: Batch, overloaded: (at: number) => boolean): boolean {
    const { commands, withdraw, vacate, session, origin } = batch;
    if (vacate) this.presences.vacate(vacate.id, Number(vacate.stamp));
    if (withdraw) {
      this.leases.leave(({ ticket }) => ticket === withdraw.number);
      const won = this.leases.holders(withdraw.lease).find(({ ticket }) => ticket === withdraw.number);
      if (won) this.leases.end(won, "RELEASED");
    }
    if (vacate || withdraw) return true;
    const earlier = this.results.get(operation) ?? [];
    if (earlier.length > 0 && (session || origin?.idempotencyKey)) return false;
    const results = commands.map((command, at) => this.#run(command, batch, overloaded(at)));
    this.results.set(operation, [...earlier, results.join()]);
    return true;
  }

  expire({ leases, presences, workers }: Expiry): void {
    for (const { name, stamp } of leases) {
      const isOver = (lease: Tenancy) =>
        lease.limit > 1 || lease.revoked
          ? (lease.stampMs ?? 0) + lease.ttlMs < this.clockMs
          : lease.stamp === Number(stamp);
      const over = this.leases.holders(name).filter((lease) => hasOwnTime(lease) && isOver(lease));
      if (over.length === 0) this.reached("an expiry lost to a renewal");
      for (const lease of over) {
        this.reached(`a ${lease.revoked ? "revoked lease" : lease.limit > 1 ? "permit" : "lease"} expired`);
        this.leases.end(lease, "EXPIRED");
      }
    }
    for (const { id, stamp } of presences) this.presences.expire(id, Number(stamp));
    for (const id of workers) this.groups.expire(id);
  }

  revoke({ lease: name, epochs, now }: Revocation): void {
    for (const lease of this.leases.holders(name).filter(({ epoch }) => epochs.includes(epoch))) {
      if (now) {
        this.onOust?.(lease.epoch);
        this.leases.end(lease, "EXPIRED");
        this.reached("a revocation ended a lease at once");
      } else if (!lease.revoked) {
        const { stampMs = this.clockMs } = hasOwnTime(lease)
          ? lease
          : (this.presences.open.get(lease.presence ?? 0n) ?? lease);
        if (lease.presence) this.reached("a revocation took a lease out of its presence");
        this.leases.amend(
          lease,
          { revoked: true, presence: undefined, claim: undefined, ticket: undefined, stampMs },
          "REVOKED",
        );
      }
    }
  }

  endEntry(observe: Observe): void {
    handOver(this, this.groups, this.leases.paused, observe);
  }

  override recover(generation: bigint, lossy = false): void {
    super.recover(generation);
    this.leases.recover();
    this.presences.open.clear();
    this.groups.recover();
    if (!lossy) return;
    this.keys.renewAll();
    this.records.renewAll();
  }

  #run({ kind }: Command, batch: Batch, overloaded: boolean): string {
    // A recovery can lose the upgrade, and a leader of 0.1 then appends what was on its way without reading it.
    if (this.version === 1 && !releasedCommands.includes(kind.case ?? "")) return "INVALID_REQUEST";
    const { presences, groups } = this;
    if (kind.case === "claim") return presences.claim(kind.value, overloaded);
    if (overloaded) return "OVERLOADED";
    switch (kind.case) {
      case "openPresence": {
        const { holder, ttl } = kind.value;
        const ttlMs = ttl ? durationMs(ttl) : 0;
        return ttlMs > this.maxLeaseMs ? "LIMIT_EXCEEDED" : presences.begin(holder, batch.origin?.actor ?? "", ttlMs);
      }
      case "renewPresence":
        return presences.renew(kind.value.presence);
      case "closePresence":
        return presences.close(kind.value.presence, "RELEASED");
      case "dropClaim":
        return presences.drop(kind.value.presence, kind.value.claim);
      case "joinGroup":
        return presences.join(kind.value);
      case "saveCheckpoint":
        return groups.save(kind.value);
      case "releasePartition":
        return groups.release(kind.value);
      case "growGroup":
        return groups.grow(kind.value);
      case "drainWorker":
        return groups.drain(kind.value);
      case "deleteGroup":
        return groups.delete(kind.value.group);
      case "transact":
        return this.#transact(kind.value, batch);
      default:
        return carryOut(this.#plan(kind, batch));
    }
  }

  #transact({ conditions, operations }: TransactRequest, batch: Batch): string {
    const failed = this.#judge(conditions);
    if (failed) return failed;
    const plans = operations.map(({ kind }) => this.#plan(kind, batch));
    const refused = plans.findIndex((plan) => typeof plan === "string");
    if (refused > 0) this.reached("a transaction was refused after an operation that would have applied");
    if (refused >= 0) return `${plans[refused]} at operation ${refused}`;
    if (operations.filter(({ kind }) => kind.case === "acquire").length > 1)
      this.reached("a transaction took several leases");
    return `[${plans.map(carryOut)}]`;
  }

  /** Of the operations that a transaction may hold. */
  #plan(kind: Command["kind"], batch: Batch): Plan {
    const { leases, records } = this;
    switch (kind.case) {
      case "assign":
      case "transfer":
      case "advance":
      case "forget":
        return this.keys.plan(kind);
      case "putRecord":
        return this.#judge(kind.value.conditions) ?? records.put(kind.value);
      case "deleteRecord":
        return this.#judge(kind.value.conditions) ?? records.delete(kind.value);
      case "acquire":
        return this.#acquire(kind.value, batch);
      case "renew": {
        const lease = leases.find(kind.value);
        if (lease?.revoked) this.reached("a revoked lease was refused its renewal");
        if (!lease || lease.revoked) return "STALE_EPOCH";
        return () => {
          this.presences.stamp(lease.presence);
          return leases.confirm(lease);
        };
      }
      case "release": {
        const lease = leases.find(kind.value);
        if (!lease) return "STALE_EPOCH";
        return () => {
          if (batch.origin?.actor !== lease.actor) this.onOust?.(lease.epoch);
          return leases.end(lease, "RELEASED");
        };
      }
      case "setLeaseValue": {
        const [lease, value] = [leases.find(kind.value), textOf(kind.value.value)];
        return lease ? () => leases.amend(lease, { value }, "VALUE_SET") : "STALE_EPOCH";
      }
      default:
        return "INVALID_REQUEST";
    }
  }

  #acquire({ name, holder, ttl, value, limit, wait }: AcquireLeaseRequest, { origin, waitMs }: Batch): Plan {
    const ttlMs = ttl ? durationMs(ttl) : 0;
    if (ttlMs > this.maxLeaseMs) return "LIMIT_EXCEEDED";
    // At version 1, every node must take the request as Quorate 0.1 does.
    const extras = this.version === 1 ? { value: "", limit: 1 } : { value: textOf(value), limit: limit || 1 };
    const applicant = { name, owner: holder, ttlMs, actor: origin?.actor ?? "", ...extras };
    return this.leases.ask(applicant, wait ? Number(waitMs) : 0);
  }

  /** The refusal for the first condition that fails. */
  #judge(conditions: readonly Condition[]): string | undefined {
    for (const [at, condition] of conditions.entries()) {
      const current = this.#epochsOf(condition);
      const { epoch, subject } = condition;
      if (epoch === 0n ? current.length === 0 : current.includes(epoch)) continue;
      const stale = epoch !== 0n && subject.case !== "record";
      if (stale) this.reached(`a write was fenced by a ${subject.case}`);
      return `${stale ? "STALE_EPOCH" : "CONDITION_FAILED"} at condition ${at}`;
    }
    return undefined;
  }

  #epochsOf({ subject: { case: kind, value: name = "" }, partition }: Condition): bigint[] {
    if (kind === "lease") return this.leases.holders(name).map(({ epoch }) => epoch);
    const epoch =
      kind === "group"
        ? this.groups.all.get(name)?.parts[partition]?.tenure?.epoch
        : kind === "key"
          ? this.keys.all.get(name)?.epoch
          : this.records.all.get(name)?.version;
    return epoch ? [epoch] : [];
  }
}
