import type { PresenceNews } from "@quorate/api/v1/ownership";
import { limits } from "@quorate/state";
import type { QuorateError } from "../errors.ts";
import type { OwnershipCalls } from "../services.ts";
import { isLostForGood, isOutage, type LeaseClock, notRenewed, retryMs, type Terms, workingMs } from "./hold.ts";

export interface PresencePorts {
  readonly clock: LeaseClock;
  /** `claimLease` answers at once, also for a claim that is in line. */
  readonly calls: Pick<OwnershipCalls, "openPresence" | "renewPresence" | "claimLease" | "dropClaim" | "releaseLease">;
}

type Heartbeat = { readonly clock: LeaseClock; readonly calls: Pick<OwnershipCalls, "renewPresence" | "dropClaim"> };

/** One attempt at one lease, or one worker in a group. */
export interface Claim {
  readonly number: bigint;
  readonly terms: Terms;
  /** Set once the lease is held: when the request that last confirmed it was sent. */
  heldSince: number | undefined;
  /** The news has said that its turn has come, or that it is lost. */
  called: boolean;
  /** Of a worker: the version up to which it has read its assignment, and stopped what it must give up. */
  readThrough: bigint;
  /** The cluster has taken its lease from it, and may still be holding that for the work to stop. */
  revoked: boolean;
  /** Tells a claim that is not held yet to ask again. */
  wake(): void;
}

/** The authority sends news about once a second while a claim waits. */
const silenceMs = 3000;
const dropAttemptMs = 5000;

/** Keeps one presence alive while it has claims, and knows until when its leases are safe. */
export class Presence {
  readonly id: bigint;
  readonly #ports: Heartbeat;
  readonly #ttl: number;
  readonly #workingMs: number;
  readonly #held = new Map<bigint, Claim>();
  readonly #waiting = new Map<bigint, Claim>();
  #lastClaim = 0n;
  #ended = false;
  /** When the last renewal that succeeded was sent. */
  #since = Number.NEGATIVE_INFINITY;
  #renewAt = 0;
  #renewing = false;
  /** How many renewals in a row have run out of time. */
  #timeouts = 0;
  #heardAt = 0;
  #lastError: QuorateError | undefined;
  /** No lease runs out before this. */
  #expireAt = Number.POSITIVE_INFINITY;
  #timer: { readonly at: number; readonly idle: boolean; readonly cancel: () => void } | undefined;
  readonly #onEnd: () => void;

  constructor(id: bigint, terms: Terms, ports: Heartbeat, onEnd: () => void) {
    this.id = id;
    this.#ports = ports;
    this.#ttl = terms.ttl;
    this.#workingMs = workingMs(terms);
    this.#onEnd = onEnd;
    this.#arm();
  }

  get ended(): boolean {
    return this.#ended;
  }

  /** A new claim, to be sent at once. */
  add(terms: Terms): Claim {
    const now = this.#ports.clock.now();
    if (this.#idle) this.#renewAt = now + this.#workingMs / 3;
    if (this.#waiting.size === 0) this.#heardAt = now;
    const claim = {
      number: ++this.#lastClaim,
      terms,
      heldSince: undefined,
      called: false,
      readThrough: 0n,
      revoked: false,
      wake() {},
    };
    this.#waiting.set(claim.number, claim);
    this.#arm();
    return claim;
  }

  /** Takes a claim as held, unless its answer is too old to leave time for a renewal, or it has been lost meanwhile. */
  hold(claim: Claim, sentAt: number): boolean {
    const since = Math.max(sentAt, this.#since);
    if (this.#ended || this.#ports.clock.now() - since > this.#workingMs / 3) return false;
    claim.heldSince = sentAt;
    this.#waiting.delete(claim.number);
    this.#held.set(claim.number, claim);
    this.#expireAt = Math.min(this.#expireAt, since + this.#workingMs);
    this.#arm();
    return true;
  }

  left({ number, heldSince = 0 }: Claim): number {
    if (!this.#held.has(number)) return Math.min(0, heldSince + this.#workingMs - this.#ports.clock.now());
    return Math.max(heldSince, this.#since) + this.#workingMs - this.#ports.clock.now();
  }

  /**
   * Gives a claim up, whatever has become of it. The presence would keep its lease for ever, so this goes on until
   * the cluster has heard, or until the presence has been left alone for so long that it must have run out.
   */
  async drop({ number }: Pick<Claim, "number">): Promise<void> {
    const { clock, calls } = this.#ports;
    this.#held.delete(number);
    this.#waiting.delete(number);
    this.#arm();
    while (!this.#ended) {
      try {
        await calls.dropClaim({ presence: this.id, claim: number }, { timeoutMs: dropAttemptMs });
        return;
      } catch {
        await new Promise<void>((resolve) => clock.after(retryMs, resolve, true));
      }
    }
  }

  heard({ granted, lost }: PresenceNews): void {
    this.#heardAt = this.#ports.clock.now();
    for (const number of [...granted, ...lost]) {
      const claim = this.#waiting.get(number);
      if (claim) claim.called = true;
      claim?.wake();
    }
    for (const number of lost) {
      const claim = this.#held.get(number);
      if (!claim) continue;
      claim.revoked = true;
      this.#lose(claim, "it was revoked, or someone else released it");
    }
  }

  /** The stream has closed, which costs the places in line unless the presence is renewed at once. */
  reconnect(): void {
    if (this.#waiting.size === 0) return;
    this.#renewAt = 0;
    this.#arm();
  }

  /** It is never renewed or used again. */
  end(why: string, cause?: QuorateError): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#onEnd();
    for (const claim of [...this.#held.values()]) this.#lose(claim, why, cause);
    for (const claim of this.#waiting.values()) claim.wake();
    this.#arm();
  }

  get #idle(): boolean {
    return this.#held.size + this.#waiting.size === 0;
  }

  /** The work has its time to stop. After that the lease goes, even if the work hangs and the presence lives on. */
  #lose(claim: Claim, why: string, cause?: QuorateError): void {
    claim.heldSince = Math.max(claim.heldSince ?? 0, this.#since);
    this.#held.delete(claim.number);
    this.#ports.clock.after(this.#ttl - this.#workingMs, () => void this.drop(claim), true);
    claim.terms.onLost(why, cause);
  }

  #arm(): void {
    const { clock } = this.#ports;
    const silentAt = this.#waiting.size > 0 ? this.#heardAt + silenceMs : Number.POSITIVE_INFINITY;
    const at = Math.min(this.#expireAt, this.#renewing ? Number.POSITIVE_INFINITY : Math.min(this.#renewAt, silentAt));
    const idle = this.#idle;
    if (!this.#ended && this.#timer?.idle === idle && (idle || this.#timer.at <= at)) return;
    this.#timer?.cancel();
    this.#timer = undefined;
    if (this.#ended || (!idle && at === Number.POSITIVE_INFINITY)) return;
    // Left alone, it runs out in the cluster too.
    const cancel = idle
      ? clock.after(this.#ttl, () => this.end("it was left unused"), true)
      : clock.after(Math.max(0, at - clock.now()), () => this.#tick());
    this.#timer = { at, idle, cancel };
  }

  #tick(): void {
    const now = this.#ports.clock.now();
    this.#timer = undefined;
    if (now >= this.#expireAt) this.#expire();
    const silent = this.#waiting.size > 0 && now >= this.#heardAt + silenceMs;
    if (!this.#renewing && !this.#idle && !this.#ended && (silent || now >= this.#renewAt)) void this.#renew();
    this.#arm();
  }

  /** Whether the news leaves nothing out that a renewal did not cover, and that may still be worked on. */
  #covers({ lost, overdue }: PresenceNews): boolean {
    const claimOf = (number: bigint): Claim | undefined => this.#held.get(number) ?? this.#waiting.get(number);
    const known = overdue.every(({ claim, version }) => version <= (claimOf(claim)?.readThrough ?? version));
    return known && lost.length < limits.claimsInNews;
  }

  #expire(): void {
    this.#expireAt = Number.POSITIVE_INFINITY;
    for (const claim of [...this.#held.values()]) {
      const left = this.left(claim);
      if (left <= 0) this.#lose(claim, notRenewed(this.#lastError), this.#lastError);
      else this.#expireAt = Math.min(this.#expireAt, this.#ports.clock.now() + left);
    }
  }

  /** The first attempt is short, to leave time for the next authority. Later ones allow for a cluster that is slow. */
  async #renew(): Promise<void> {
    const { clock, calls } = this.#ports;
    const sentAt = clock.now();
    this.#renewing = true;
    this.#renewAt = sentAt + this.#workingMs / 3;
    const timeoutMs = Math.max(500, Math.min(1500 * 2 ** this.#timeouts, this.#workingMs / (this.#timeouts ? 4 : 6)));
    try {
      const { news } = await calls.renewPresence({ presence: this.id }, { timeoutMs });
      // A lease whose time ran out meanwhile stays lost, and one that the news lists is not extended.
      if (clock.now() >= this.#expireAt) this.#expire();
      if (news) this.heard(news);
      if (!news || this.#covers(news)) this.#since = sentAt;
      else this.#renewAt = clock.now() + retryMs;
      this.#lastError = undefined;
      this.#timeouts = 0;
    } catch (thrown) {
      const error = thrown as QuorateError;
      this.#lastError = error;
      if (clock.now() - sentAt > timeoutMs / 2) this.#timeouts++;
      this.#heardAt = clock.now();
      this.#renewAt = clock.now() + retryMs;
      const gone = error.reason === "PRESENCE_ENDED" || error.reason === "UPGRADE_NEEDED" || isLostForGood(error);
      if (gone) this.end(error.message, error);
      // A caller who waits hears of a refusal from its own claim.
      else if (!isOutage(error)) for (const claim of this.#waiting.values()) claim.wake();
    }
    this.#renewing = false;
    this.#arm();
  }
}
