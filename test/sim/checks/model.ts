import { durationMs } from "@bufbuild/protobuf/wkt";
import type { Batch } from "@quorate/api/storage/v1/log";
import { Reason } from "@quorate/api/v1/errors";
import type { Command, Result } from "@quorate/api/v1/ownership";

interface Held {
  readonly owner: string;
  readonly epoch: bigint;
}

/** A result in the one form that the model and the product are compared in. */
export function describeResult({ ownership, lease, refusal, ticket }: Partial<Result>): string {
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
export class Model {
  epoch = 0n;
  paused = false;
  /** The members that a key may be given to. */
  homes: readonly string[] = [];
  maxLeaseMs = 0;
  clockMs = 0;
  index = 0;
  version = 1;
  #serial = 0n;
  /** What each operation answered, by its trace ID. A second entry for one does nothing. */
  readonly results = new Map<string, string[]>();
  /** Told when a lease is granted or taken from its holder. */
  onLeaseChange: ((name: string) => void) | undefined;
  readonly keys = new Map<string, Held>();
  readonly leases = new Map<string, Held & { stamp: number; ticket?: bigint }>();
  #lines: { name: string; holder: string; ticket: bigint; until: number }[] = [];
  readonly #history = new Map<string, { index: number; value: string }[]>();

  /** Says whether the operation was new. */
  batch(operation: string, { commands, withdraw, waitMs }: Batch): boolean {
    if (withdraw) {
      this.#lines = this.#lines.filter(({ ticket }) => ticket !== withdraw.number);
      if (this.leases.get(withdraw.lease)?.ticket === withdraw.number) this.#end(withdraw.lease);
      return true;
    }
    if (this.results.has(operation)) return false;
    this.results.set(
      operation,
      commands.map((command) => this.#run(command, Number(waitMs))),
    );
    return true;
  }

  /** Says whether the lease ended. */
  expire(name: string, stamp: number): boolean {
    const timed = this.leases.get(name)?.stamp === stamp;
    if (timed) this.#end(name);
    return timed;
  }

  bequeath(from: string, heir: string): void {
    for (const key of [...this.keys.keys()].sort()) if (this.keys.get(key)?.owner === from) this.#setKey(key, heir);
  }

  resume(): void {
    if (!this.paused) return;
    this.paused = false;
    for (const name of new Set(this.#lines.map((waiter) => waiter.name).sort())) this.#callNext(name);
  }

  recover(generation: bigint): void {
    for (const name of this.leases.keys()) this.#record(`lease ${name}`, undefined);
    this.leases.clear();
    this.#lines = [];
    this.paused = true;
    this.epoch = generation;
    if (this.version > 1) this.#serial = generation;
  }

  /** Whether a key or lease had this value at some moment from an index on. */
  hadValue(subject: string, value: string, fromIndex: number): boolean {
    const history = this.#history.get(subject) ?? [];
    const first = history.findLastIndex(({ index }) => index <= fromIndex);
    return (first < 0 && value === "none") || history.slice(Math.max(0, first)).some((past) => past.value === value);
  }

  #run({ kind }: Command, waitMs: number): string {
    if (kind.case === "acquire") {
      const { name, holder, ttl } = kind.value;
      if (ttl && durationMs(ttl) > this.maxLeaseMs) return "LIMIT_EXCEEDED";
      if (!this.paused && !this.leases.has(name)) return this.#grant(name, holder);
      if (waitMs === 0) return "LEASE_HELD";
      this.#lines.push({ name, holder, ticket: this.#nextSerial(), until: this.clockMs + waitMs });
      return "in line";
    }
    if (kind.case === "renew" || kind.case === "release") {
      const { name, epoch } = kind.value;
      const lease = this.leases.get(name);
      if (lease?.epoch !== epoch) return "STALE_EPOCH";
      if (kind.case === "release") this.#end(name);
      else this.leases.set(name, { owner: lease.owner, epoch, stamp: this.index });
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

  #nextSerial(): bigint {
    const index = BigInt(this.index);
    if (this.version === 1) return index;
    this.#serial = index > this.#serial ? index : this.#serial + 1n;
    return this.#serial;
  }

  #move(key: string, home: string): string {
    return this.homes.includes(home) ? this.#setKey(key, home) : "UNKNOWN_MEMBER";
  }

  #setKey(key: string, owner: string): string {
    this.keys.set(key, { owner, epoch: ++this.epoch });
    return this.#record(`key ${key}`, this.keys.get(key));
  }

  #grant(name: string, owner: string, ticket?: bigint): string {
    this.onLeaseChange?.(name);
    this.leases.set(name, { owner, epoch: ++this.epoch, stamp: this.index, ticket });
    return this.#record(`lease ${name}`, this.leases.get(name));
  }

  #end(name: string): void {
    this.onLeaseChange?.(name);
    this.leases.delete(name);
    this.#record(`lease ${name}`, undefined);
    this.#callNext(name);
  }

  #callNext(name: string): void {
    const first = this.#lines.find((waiter) => waiter.name === name && waiter.until > this.clockMs);
    this.#lines = this.#lines.filter((waiter) => waiter !== first);
    if (first) this.#grant(name, first.holder, first.ticket);
  }

  #record(subject: string, held: Held | undefined): string {
    const value = describe(held);
    const history = this.#history.get(subject) ?? [];
    history.push({ index: this.index, value });
    this.#history.set(subject, history);
    return value;
  }
}
