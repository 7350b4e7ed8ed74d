import type { JoinGroupRequest } from "@quorate/api/v1/groups";
import type { ClaimLeaseRequest } from "@quorate/api/v1/ownership";
import { textOf } from "./describe.ts";
import type { GroupModel } from "./groups.ts";
import type { Applicant, Ending, LeaseModel } from "./leases.ts";
import { carryOut, type Sequence } from "./sequence.ts";

export interface Present {
  readonly id: bigint;
  readonly holder: string;
  readonly actor: string;
  readonly ttlMs: number;
  /** The index and the clock of its last renewal. */
  stamp: number;
  stampMs: number;
  highestDropped: bigint;
  /** Those on leases that were admitted and have not been dropped. One with neither a lease nor a place is lost. */
  readonly claims: Set<bigint>;
}

const byClaim = (a: Applicant, b: Applicant) => Number(a.claim) - Number(b.claim);

/** The model's presences. What each holds is found by searching the leases, where the product keeps indexes. */
export class PresenceModel {
  readonly open = new Map<bigint, Present>();
  readonly #sequence: Sequence;
  readonly #leases: LeaseModel;
  readonly #groups: GroupModel;

  constructor(sequence: Sequence, leases: LeaseModel, groups: GroupModel) {
    this.#sequence = sequence;
    this.#leases = leases;
    this.#groups = groups;
  }

  begin(holder: string, actor: string, ttlMs: number): string {
    const id = this.#sequence.nextSerial();
    const { index: stamp, clockMs: stampMs } = this.#sequence;
    this.open.set(id, { id, holder, actor, ttlMs, stamp, stampMs, highestDropped: 0n, claims: new Set() });
    return `none, ${id} at ${stamp}: 0 waiting, granted [], lost []`;
  }

  stamp(id: bigint | undefined): Present | undefined {
    const presence = this.open.get(id ?? 0n);
    if (presence) Object.assign(presence, { stamp: this.#sequence.index, stampMs: this.#sequence.clockMs });
    return presence;
  }

  renew(id: bigint): string {
    const presence = this.stamp(id);
    if (!presence) return "PRESENCE_ENDED";
    const granted = this.#unconfirmed(id).sort((a, b) => Number(a.epoch - b.epoch));
    const lists = `granted [${granted.map(({ claim }) => claim)}], lost [${this.#lost(presence)}]`;
    return `none, ${id} at ${presence.stamp}: ${this.#waiting(id).length} waiting, ${lists}${this.#groups.overdue(id)}`;
  }

  claim(request: ClaimLeaseRequest, overloaded: boolean): string {
    const presence = this.stamp(request.presence);
    if (!presence) return "PRESENCE_ENDED";
    const outcome = overloaded ? "OVERLOADED" : this.#claim(presence, request);
    const waiting = this.#waiting(presence.id).length;
    if (waiting === 0) return outcome;
    return `${outcome}, ${presence.id} at ${presence.stamp}: ${waiting} waiting, granted [], lost []`;
  }

  join(request: JoinGroupRequest): string {
    const presence = this.stamp(request.presence);
    if (!presence) return "PRESENCE_ENDED";
    const joined = this.#groups.workersOf(presence.id).find(({ worker }) => worker.claim === request.claim);
    if (joined) return this.#groups.rejoin(joined.worker, request);
    return request.claim <= presence.highestDropped ? "CONDITION_FAILED" : this.#groups.join(request, presence.ttlMs);
  }

  drop(id: bigint, claim: bigint): string {
    const presence = this.open.get(id);
    if (!presence) return "none";
    this.#giveUp(
      this.#all(id).filter((each) => each.claim === claim),
      "RELEASED",
    );
    for (const { team, worker } of this.#groups.workersOf(id))
      if (worker.claim === claim) this.#groups.leave(team, worker, "RELEASED");
    presence.claims.delete(claim);
    if (claim > presence.highestDropped) presence.highestDropped = claim;
    return "none";
  }

  close(id: bigint, kind: Ending): string {
    this.#giveUp(this.#all(id), kind);
    for (const { team, worker } of this.#groups.workersOf(id)) this.#groups.leave(team, worker, kind);
    this.open.delete(id);
    return "none";
  }

  expire(id: bigint, stamp: number): void {
    const presence = this.open.get(id);
    if (presence && presence.stamp !== stamp) this.#sequence.reached("a presence's expiry lost to a renewal");
    if (presence?.stamp !== stamp) return;
    if (this.#all(id).length > 0) this.#sequence.reached("a presence expired with its claims");
    if (this.#groups.workersOf(id).length > 0) this.#sequence.reached("a presence expired with its worker");
    this.close(id, "EXPIRED");
  }

  vacate(id: bigint, stamp: number): void {
    const waiting = this.#waiting(id);
    if (waiting.length === 0) return;
    if (this.open.get(id)?.stamp !== stamp) {
      this.#sequence.reached("a presence kept its places on another stream");
      return;
    }
    this.#sequence.reached("a closed stream freed its places");
    if (this.#unconfirmed(id).length > 0) this.#sequence.reached("a closed stream freed an unconfirmed grant");
    this.#giveUp(waiting, "RELEASED");
  }

  /** The actor of each claim that is lost and has not been dropped. */
  neglected(): string[] {
    return [...this.open.values()].flatMap((presence) => this.#lost(presence).map(() => presence.actor));
  }

  #claim(presence: Present, { claim, name, holder, wait, awaitNews, value, limit }: ClaimLeaseRequest): string {
    const { id, actor, ttlMs, claims } = presence;
    const lease = this.#leases.holders(name).find((each) => each.presence === id && each.claim === claim);
    if (lease) return awaitNews && lease.ticket ? "none" : this.#leases.confirm(lease);
    if (this.#all(id).some((place) => place.claim === claim)) return "none";
    if (claims.has(claim)) return "CONDITION_FAILED";
    if (claim <= presence.highestDropped) {
      this.#sequence.reached("a drop overtook a claim");
      return "CONDITION_FAILED";
    }
    const terms = { name, owner: holder || presence.holder, ttlMs, value: textOf(value), limit: limit || 1 };
    const plan = this.#leases.ask({ ...terms, actor, presence: id, claim }, wait ? Number.POSITIVE_INFINITY : 0);
    if (typeof plan !== "string") claims.add(claim);
    return carryOut(plan);
  }

  #giveUp(claims: Applicant[], kind: Ending): void {
    const leases = claims.flatMap((claim) => this.#leases.holders(claim.name).filter((lease) => lease === claim));
    this.#leases.leave((place) => claims.includes(place));
    for (const lease of leases.sort(byClaim)) this.#leases.end(lease, kind);
  }

  #all(id: bigint): Applicant[] {
    return [...this.#leases.all, ...this.#leases.places].filter(({ presence }) => presence === id);
  }

  #unconfirmed(id: bigint) {
    return this.#leases.all.filter(({ presence, ticket }) => presence === id && ticket);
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
