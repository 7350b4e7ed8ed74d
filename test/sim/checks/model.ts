import { durationMs } from "@bufbuild/protobuf/wkt";
import type { Batch } from "@quorate/api/storage/v1/log";
import { Reason } from "@quorate/api/v1/errors";
import type { Command, Result } from "@quorate/api/v1/ownership";
import { hasOwnTime, LeaseModel, type Sequence, type Tenancy } from "./lease-model.ts";
import { PresenceModel } from "./presence-model.ts";

const presenceCommands = ["openPresence", "renewPresence", "closePresence", "claim", "dropClaim"];

interface Held {
  readonly owner: string;
  readonly epoch: bigint;
}

/** A result in the one form that the model and the product are compared in. */
export function describeResult(result: Partial<Result>): string {
  if (!result.news) return describeOutcome(result);
  const { presence, renewal, waiting, granted, lost } = result.news;
  return `${describeOutcome(result)}, ${presence} at ${renewal}: ${waiting} waiting, granted [${granted}], lost [${lost}]`;
}

function describeOutcome({ ownership, lease, refusal, ticket }: Partial<Result>): string {
  if (refusal) return Reason[refusal.reason];
  if (ownership) return `${ownership.home}@${ownership.epoch}`;
  if (lease) return `${lease.holder}@${lease.epoch}`;
  return ticket ? "in line" : "none";
}

const describe = (held: Held | undefined) => (held ? `${held.owner}@${held.epoch}` : "none");

/**
 * Ownership as one sequential program, sharing no code with the product. Run over the committed log,
 * it gives the one order in which a history must be linearizable.
 */
export class Model implements Sequence {
  epoch = 0n;
  /** The members that a key may be given to. */
  homes: readonly string[] = [];
  maxLeaseMs = 0;
  clockMs = 0;
  index = 0;
  version = 1;
  #serial = 0n;
  /** What each operation answered, by its trace ID. A second entry for one does nothing, if it has a session or a key. */
  readonly results = new Map<string, string[]>();
  /** Told when a lease is granted or taken from its holder. */
  onLeaseChange: ((name: string) => void) | undefined;
  /** Told when a lease of a presence is released by its name and epoch, which its holder never does. */
  onRevoke: ((epoch: bigint) => void) | undefined;
  /** The highest epoch that each key has had, forgotten or not. */
  readonly highest = new Map<string, bigint>();
  readonly keys = new Map<string, Held>();
  readonly leases = new LeaseModel(this);
  readonly presences: PresenceModel;
  readonly #history = new Map<string, { index: number; value: string }[]>();

  constructor(reached: (path: string) => void) {
    this.presences = new PresenceModel(this, this.leases, reached);
  }

  /** Says whether the operation was new. The model has no limits, so it asks which commands met a full share. */
  batch(operation: string, batch: Batch, overloaded: (at: number) => boolean): boolean {
    const { commands, withdraw, vacate, session, origin } = batch;
    if (vacate) this.presences.vacate(vacate.id, Number(vacate.stamp));
    if (withdraw) {
      this.leases.leave(({ ticket }) => ticket === withdraw.number);
      if (this.leases.held.get(withdraw.lease)?.ticket === withdraw.number) this.leases.end(withdraw.lease);
    }
    if (vacate || withdraw) return true;
    if (this.results.has(operation) && (session || origin?.idempotencyKey)) return false;
    this.results.set(
      operation,
      commands.map((command, at) => this.#run(command, batch, overloaded(at))),
    );
    return true;
  }

  /** Says whether the lease ended. */
  expire(name: string, stamp: number): boolean {
    const lease = this.leases.held.get(name);
    const timed = lease?.stamp === stamp && hasOwnTime(lease);
    if (timed) this.leases.end(name);
    return timed;
  }

  nextEpoch(): bigint {
    return ++this.epoch;
  }

  nextSerial(): bigint {
    const index = BigInt(this.index);
    if (this.version === 1) return index;
    this.#serial = index > this.#serial ? index : this.#serial + 1n;
    return this.#serial;
  }

  leaseChanged(name: string, now: Tenancy | undefined): void {
    this.onLeaseChange?.(name);
    this.#record(`lease ${name}`, now);
  }

  bequeath(from: string, heir: string): void {
    for (const key of [...this.keys.keys()].sort()) if (this.keys.get(key)?.owner === from) this.#setKey(key, heir);
  }

  recover(generation: bigint, renewKeys: boolean): void {
    for (const name of this.leases.held.keys()) this.#record(`lease ${name}`, undefined);
    this.leases.recover();
    this.presences.open.clear();
    this.epoch = generation;
    if (this.version > 1) this.#serial = generation;
    if (!renewKeys) return;
    for (const [key, { owner }] of [...this.keys].sort(([a], [b]) => (a < b ? -1 : 1))) this.#setKey(key, owner);
  }

  /** Whether a key or lease had this value at some moment from an index on. */
  hadValue(subject: string, value: string, fromIndex: number): boolean {
    const history = this.#history.get(subject) ?? [];
    const first = history.findLastIndex(({ index }) => index <= fromIndex);
    return (first < 0 && value === "none") || history.slice(Math.max(0, first)).some((past) => past.value === value);
  }

  #run({ kind }: Command, { waitMs, origin }: Batch, overloaded: boolean): string {
    // A recovery can lose the upgrade, and a leader of 0.1 then appends what was on its way without reading it.
    if (this.version === 1 && presenceCommands.includes(kind.case)) return "INVALID_REQUEST";
    const { leases, presences } = this;
    const actor = origin?.actor ?? "";
    if (kind.case === "claim") return presences.claim(kind.value, overloaded);
    if (overloaded) return "OVERLOADED";
    if (kind.case === "renewPresence") return presences.renew(kind.value.presence);
    if (kind.case === "dropClaim" || kind.case === "closePresence") {
      if (kind.case === "dropClaim") presences.drop(kind.value.presence, kind.value.claim);
      else presences.close(kind.value.presence);
      return "none";
    }
    if (kind.case === "acquire" || kind.case === "openPresence") {
      const { holder, ttl } = kind.value;
      const ttlMs = ttl ? durationMs(ttl) : 0;
      if (ttlMs > this.maxLeaseMs) return "LIMIT_EXCEEDED";
      if (kind.case === "openPresence") return presences.begin(holder, actor, ttlMs);
      return leases.ask({ name: kind.value.name, owner: holder, ttlMs, actor }, Number(waitMs));
    }
    if (kind.case === "renew" || kind.case === "release") {
      const { name, epoch } = kind.value;
      const lease = leases.held.get(name);
      if (lease?.epoch !== epoch) return "STALE_EPOCH";
      if (kind.case === "renew") {
        presences.stamp(lease.presence);
        return leases.confirm(lease);
      }
      if (lease.presence) this.onRevoke?.(epoch);
      leases.end(name);
      return describe(lease);
    }
    if (!kind.case) return "INVALID_REQUEST";
    const { key } = kind.value;
    const current = this.keys.get(key);
    if (kind.case === "assign") return current ? describe(current) : this.#move(key, kind.value.home);
    if (!current) return "UNKNOWN_KEY";
    if ((kind.value.expectedEpoch ?? current.epoch) !== current.epoch) return "STALE_EPOCH";
    if (kind.case === "transfer") return this.#move(key, kind.value.home);
    if (kind.case === "advance") return this.#setKey(key, current.owner);
    this.keys.delete(key);
    this.#record(`key ${key}`, undefined);
    return describe(current);
  }

  #move(key: string, home: string): string {
    return this.homes.includes(home) ? this.#setKey(key, home) : "UNKNOWN_MEMBER";
  }

  #setKey(key: string, owner: string): string {
    this.keys.set(key, { owner, epoch: ++this.epoch });
    this.highest.set(key, this.epoch);
    return this.#record(`key ${key}`, this.keys.get(key));
  }

  #record(subject: string, held: Held | undefined): string {
    const value = describe(held);
    const history = this.#history.get(subject) ?? [];
    history.push({ index: this.index, value });
    this.#history.set(subject, history);
    return value;
  }
}
