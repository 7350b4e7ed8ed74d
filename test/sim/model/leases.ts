import type { Plan, Sequence } from "./sequence.ts";

/** Who asks for a lease or has one. A plain caller has no presence and no claim. */
export interface Applicant {
  readonly name: string;
  readonly owner: string;
  readonly ttlMs: number;
  readonly actor: string;
  readonly value: string;
  /** 1 for a plain lease. */
  readonly limit: number;
  readonly presence?: bigint;
  readonly claim?: bigint;
}

export interface Place extends Applicant {
  readonly ticket: bigint;
  readonly until: number;
}

export interface Tenancy extends Applicant {
  readonly epoch: bigint;
  /** The index of its grant or last renewal, and from version 2 the clock. */
  readonly stamp: number;
  readonly stampMs: number | undefined;
  /** Until it is confirmed: the place that won it. */
  readonly ticket?: bigint | undefined;
  readonly revoked?: boolean;
}

export type Ending = "RELEASED" | "EXPIRED";

/** A confirmed lease of a presence has only the presence's time. */
export const hasOwnTime = ({ presence, ticket }: Tenancy) => !presence || ticket !== undefined;

export const briefly = ({ owner, epoch }: Tenancy) => `${owner}@${epoch}`;

const inFull = (lease: Tenancy) =>
  `${briefly(lease)}=${lease.value}${lease.limit > 1 ? ` of ${lease.limit}` : ""}${lease.revoked ? " revoked" : ""}`;

/** The model's leases and permits, and one list of everybody who waits for any of them. */
export class LeaseModel {
  paused = false;
  /** Told of each grant and each ending. */
  onChange: ((lease: Tenancy) => void) | undefined;
  /** The holders of each name, oldest first. */
  readonly #held = new Map<string, readonly Tenancy[]>();
  #places: Place[] = [];
  readonly #sequence: Sequence;

  constructor(sequence: Sequence) {
    this.#sequence = sequence;
  }

  get places(): readonly Place[] {
    return this.#places.filter(({ until }) => until > this.#sequence.clockMs);
  }

  get all(): Tenancy[] {
    const all: Tenancy[] = [];
    for (const holders of this.#held.values()) all.push(...holders);
    return all;
  }

  get names(): number {
    return this.#held.size;
  }

  holders(name: string): readonly Tenancy[] {
    return this.#held.get(name) ?? [];
  }

  find({ name, epoch }: Pick<Tenancy, "name" | "epoch">): Tenancy | undefined {
    return this.holders(name).find((lease) => lease.epoch === epoch);
  }

  ask(applicant: Applicant, waitMs: number): Plan {
    const { name, limit } = applicant;
    const user = this.holders(name)[0] ?? this.places.find((place) => place.name === name);
    if (user && user.limit !== limit) return "INVALID_REQUEST";
    if (!this.paused && this.holders(name).length < limit) return () => this.#grant(applicant);
    if (waitMs === 0) return "LEASE_HELD";
    return () => {
      this.#places.push({ ...applicant, ticket: this.#sequence.nextSerial(), until: this.#sequence.clockMs + waitMs });
      return "in line";
    };
  }

  confirm(lease: Tenancy): string {
    this.#replace(lease, { ...lease, ...this.#stamps(), ticket: undefined });
    return briefly(lease);
  }

  /** For a change that watchers are told of. */
  amend(lease: Tenancy, changes: Partial<Tenancy>, kind: "VALUE_SET" | "REVOKED"): string {
    const amended = { ...lease, ...changes };
    this.#replace(lease, amended);
    this.#sequence.events.push(`${lease.limit > 1 ? "PERMIT_CHANGED" : kind} ${lease.name} ${inFull(amended)}`);
    return briefly(lease);
  }

  leave(leaves: (place: Place) => boolean): void {
    this.#places = this.places.filter((place) => !leaves(place));
  }

  end(lease: Tenancy, kind: Ending): string {
    const { name, epoch, limit } = lease;
    this.#replace(lease);
    this.#sequence.events.push(`${limit > 1 ? "PERMIT_ENDED" : kind} ${name} ${epoch}`);
    this.onChange?.(lease);
    this.#callNext(name);
    return briefly(lease);
  }

  resume(): void {
    if (!this.paused) return;
    this.paused = false;
    for (const name of new Set(this.#places.map((place) => place.name).sort())) this.#callNext(name);
  }

  recover(): void {
    for (const name of [...this.#held.keys()]) this.#set(name, []);
    this.#places = [];
    this.paused = true;
  }

  #grant(applicant: Applicant | Place): string {
    const { name, limit } = applicant;
    const { events } = this.#sequence;
    const lease = { ...applicant, epoch: this.#sequence.nextEpoch(), ...this.#stamps() };
    this.#set(name, [...this.holders(name), lease]);
    events.push(`${limit > 1 ? "PERMIT_ACQUIRED" : "ACQUIRED"} ${name} ${inFull(lease)}`);
    this.onChange?.(lease);
    return briefly(lease);
  }

  #stamps(): Pick<Tenancy, "stamp" | "stampMs"> {
    const { index, clockMs, version } = this.#sequence;
    return { stamp: index, stampMs: version > 1 ? clockMs : undefined };
  }

  #callNext(name: string): void {
    for (const next of this.places.filter((place) => place.name === name)) {
      if (this.holders(name).length >= next.limit) return;
      if (next.limit > 1) this.#sequence.reached("a permit went to the first in line");
      this.leave((place) => place === next);
      this.#grant(next);
    }
  }

  #replace({ name, epoch }: Tenancy, ...replacement: Tenancy[]): void {
    this.#set(
      name,
      this.holders(name).flatMap((lease) => (lease.epoch === epoch ? replacement : lease)),
    );
  }

  #set(name: string, holders: readonly Tenancy[]): void {
    if (holders.length > 0) this.#held.set(name, holders);
    else this.#held.delete(name);
    this.#sequence.note(`lease ${name}`, holders.length > 0 ? inFull(holders[0]) : "none");
    this.#sequence.note(`permits ${name}`, holders[0]?.limit > 1 ? holders.map(briefly).join() : "none");
  }
}
