import type { ClaimLeaseRequest } from "@quorate/api/v1/ownership";
import type { Applicant, LeaseModel, Sequence } from "./lease-model.ts";

export interface Present {
  readonly id: bigint;
  readonly holder: string;
  readonly actor: string;
  readonly ttlMs: number;
  stamp: number;
  highestDropped: bigint;
  /** Those that were admitted and have not been dropped. One with neither a lease nor a place is lost. */
  readonly claims: Set<bigint>;
}

const byClaim = (a: Applicant, b: Applicant) => Number(a.claim) - Number(b.claim);

/** The model's presences. What each holds is found by searching the leases, where the product keeps indexes. */
export class PresenceModel {
  readonly open = new Map<bigint, Present>();
  readonly #sequence: Sequence;
  readonly #leases: LeaseModel;
  readonly #reached: (path: string) => void;

  constructor(sequence: Sequence, leases: LeaseModel, reached: (path: string) => void) {
    this.#sequence = sequence;
    this.#leases = leases;
    this.#reached = reached;
  }

  begin(holder: string, actor: string, ttlMs: number): string {
    const [id, stamp] = [this.#sequence.nextSerial(), this.#sequence.index];
    this.open.set(id, { id, holder, actor, ttlMs, stamp, highestDropped: 0n, claims: new Set() });
    return `none, ${id} at ${stamp}: 0 waiting, granted [], lost []`;
  }

  stamp(id: bigint | undefined): Present | undefined {
    const presence = this.open.get(id ?? 0n);
    if (presence) presence.stamp = this.#sequence.index;
    return presence;
  }

  renew(id: bigint): string {
    const presence = this.stamp(id);
    if (!presence) return "PRESENCE_ENDED";
    const granted = this.#unconfirmed(id).sort((a, b) => Number(a.epoch - b.epoch));
    const lists = `granted [${granted.map(({ claim }) => claim)}], lost [${this.#lost(presence)}]`;
    return `none, ${id} at ${presence.stamp}: ${this.#waiting(id).length} waiting, ${lists}`;
  }

  claim(request: ClaimLeaseRequest, overloaded: boolean): string {
    const presence = this.stamp(request.presence);
    if (!presence) return "PRESENCE_ENDED";
    const outcome = overloaded ? "OVERLOADED" : this.#claim(presence, request);
    const waiting = this.#waiting(presence.id).length;
    if (waiting === 0) return outcome;
    return `${outcome}, ${presence.id} at ${presence.stamp}: ${waiting} waiting, granted [], lost []`;
  }

  drop(id: bigint, claim: bigint): void {
    const presence = this.open.get(id);
    if (!presence) return;
    this.#giveUp(this.#all(id).filter((each) => each.claim === claim));
    presence.claims.delete(claim);
    if (claim > presence.highestDropped) presence.highestDropped = claim;
  }

  close(id: bigint): void {
    this.#giveUp(this.#all(id));
    this.open.delete(id);
  }

  expire(id: bigint, stamp: number): void {
    const presence = this.open.get(id);
    if (presence && presence.stamp !== stamp) this.#reached("a presence's expiry lost to a renewal");
    if (presence?.stamp !== stamp) return;
    if (this.#all(id).length > 0) this.#reached("a presence expired with its claims");
    this.close(id);
  }

  vacate(id: bigint, stamp: number): void {
    const waiting = this.#waiting(id);
    if (waiting.length === 0) return;
    if (this.open.get(id)?.stamp !== stamp) {
      this.#reached("a presence kept its places on another stream");
      return;
    }
    this.#reached("a closed stream freed its places");
    if (this.#unconfirmed(id).length > 0) this.#reached("a closed stream freed an unconfirmed grant");
    this.#giveUp(waiting);
  }

  /** The actor of each claim that is lost and has not been dropped. */
  neglected(): string[] {
    return [...this.open.values()].flatMap((presence) => this.#lost(presence).map(() => presence.actor));
  }

  #claim(presence: Present, { claim, name, holder, wait, awaitNews }: ClaimLeaseRequest): string {
    const { id, actor, ttlMs, claims } = presence;
    const lease = this.#leases.held.get(name);
    if (lease?.presence === id && lease.claim === claim) {
      return awaitNews && lease.ticket ? "none" : this.#leases.confirm(lease);
    }
    if (this.#all(id).some((place) => place.claim === claim)) return "none";
    if (claims.has(claim)) return "CONDITION_FAILED";
    if (claim <= presence.highestDropped) {
      this.#reached("a drop overtook a claim");
      return "CONDITION_FAILED";
    }
    const applicant = { name, owner: holder || presence.holder, ttlMs, actor, presence: id, claim };
    const outcome = this.#leases.ask(applicant, wait ? Number.POSITIVE_INFINITY : 0);
    if (outcome !== "LEASE_HELD") claims.add(claim);
    return outcome;
  }

  #giveUp(claims: Applicant[]): void {
    const leases = claims.filter((each) => this.#leases.held.get(each.name) === each);
    this.#leases.leave((place) => claims.includes(place));
    for (const { name } of leases.sort(byClaim)) this.#leases.end(name);
  }

  #all(id: bigint): Applicant[] {
    return [...this.#leases.held.values(), ...this.#leases.places].filter(({ presence }) => presence === id);
  }

  #unconfirmed(id: bigint) {
    return [...this.#leases.held.values()].filter(({ presence, ticket }) => presence === id && ticket);
  }

  #waiting(id: bigint): Applicant[] {
    return [...this.#unconfirmed(id), ...this.#leases.places.filter(({ presence }) => presence === id)];
  }

  #lost({ id, claims }: Present): bigint[] {
    if (claims.size === 0) return [];
    const alive = new Set(this.#all(id).map(({ claim }) => claim));
    return [...claims].filter((claim) => !alive.has(claim)).sort((a, b) => Number(a - b));
  }
}
