/** Who asks for a lease or has one. A plain caller has no presence and no claim. */
export interface Applicant {
  readonly name: string;
  readonly owner: string;
  readonly ttlMs: number;
  readonly actor: string;
  readonly presence?: bigint;
  readonly claim?: bigint;
}

export interface Place extends Applicant {
  readonly ticket: bigint;
  readonly until: number;
}

export interface Tenancy extends Applicant {
  readonly epoch: bigint;
  readonly stamp: number;
  /** Until it is confirmed: the place that won it. */
  readonly ticket?: bigint | undefined;
}

/** What leases have in common with the rest of the model. */
export interface Sequence {
  readonly index: number;
  readonly clockMs: number;
  nextEpoch(): bigint;
  nextSerial(): bigint;
  leaseChanged(name: string, now: Tenancy | undefined): void;
}

/** A confirmed lease of a presence has only the presence's time. */
export const hasOwnTime = ({ presence, ticket }: Tenancy) => !presence || ticket !== undefined;

/** The model's leases, and one list of everybody who waits for any of them. */
export class LeaseModel {
  paused = false;
  readonly held = new Map<string, Tenancy>();
  #places: Place[] = [];
  readonly #sequence: Sequence;

  constructor(sequence: Sequence) {
    this.#sequence = sequence;
  }

  get places(): readonly Place[] {
    return this.#places.filter(({ until }) => until > this.#sequence.clockMs);
  }

  ask(applicant: Applicant, waitMs: number): string {
    if (!this.paused && !this.held.has(applicant.name)) return this.#grant(applicant);
    if (waitMs === 0) return "LEASE_HELD";
    this.#places.push({ ...applicant, ticket: this.#sequence.nextSerial(), until: this.#sequence.clockMs + waitMs });
    return "in line";
  }

  confirm(lease: Tenancy): string {
    this.held.set(lease.name, { ...lease, stamp: this.#sequence.index, ticket: undefined });
    return `${lease.owner}@${lease.epoch}`;
  }

  leave(leaves: (place: Place) => boolean): void {
    this.#places = this.places.filter((place) => !leaves(place));
  }

  end(name: string): void {
    this.held.delete(name);
    this.#sequence.leaseChanged(name, undefined);
    this.#callNext(name);
  }

  resume(): void {
    if (!this.paused) return;
    this.paused = false;
    for (const name of new Set(this.#places.map((place) => place.name).sort())) this.#callNext(name);
  }

  recover(): void {
    this.held.clear();
    this.#places = [];
    this.paused = true;
  }

  #grant(applicant: Applicant | Place): string {
    const lease = { ...applicant, epoch: this.#sequence.nextEpoch(), stamp: this.#sequence.index };
    this.held.set(lease.name, lease);
    this.#sequence.leaseChanged(lease.name, lease);
    return `${lease.owner}@${lease.epoch}`;
  }

  #callNext(name: string): void {
    const first = this.places.find((place) => place.name === name);
    if (!first) return;
    this.leave((place) => place === first);
    this.#grant(first);
  }
}
