import { durationFromMs } from "@bufbuild/protobuf/wkt";
import type { PresenceNews } from "@quorate/api/v1/ownership";
import { canceled, QuorateError } from "../errors.ts";
import { atMost, type Hold, isOutage, retryMs, type Terms } from "./hold.ts";
import { type Claim, Presence, type PresencePorts } from "./presence.ts";

/** How long a caller that gives up waits for its claim to be dropped. The drop goes on without it. */
const leavingMs = 500;
/** How long a cluster that has no presences is taken at its word. */
const askAgainMs = 5000;

/** A claim can lose a race with another's drop, but not this often in a row. */
const mostOvertaken = 20;
/** How many grants in a row, at least, come too late to be used before the caller is told. */
const mostLate = 5;

/** What has kept one caller from a lease since it last stood in line. */
interface Setbacks {
  overloadedAt: number | undefined;
  overtaken: number;
}

/** A client's presences: one for each `ttl` and `grace` in use, so that each lease lasts its own time. */
export class Presences {
  readonly #ports: PresencePorts;
  readonly #holder: string;
  readonly #patienceMs: number;
  readonly #byTerms = new Map<string, Promise<Presence>>();
  readonly #byId = new Map<bigint, Presence>();
  #everOpened = false;
  #unsupportedUntil = Number.NEGATIVE_INFINITY;
  #closed = false;

  /** A claim that is refused as overloaded for `patienceMs` fails. */
  constructor(ports: PresencePorts, holder: string, patienceMs: number) {
    this.#ports = ports;
    this.#holder = holder;
    this.#patienceMs = patienceMs;
  }

  /** Undefined if the cluster or the authority is too old for presences. Nothing is then held or waited for. */
  async acquire(terms: Terms): Promise<Hold | undefined> {
    const { clock } = this.#ports;
    const setbacks: Setbacks = { overloadedAt: undefined, overtaken: 0 };
    while (clock.now() >= this.#unsupportedUntil) {
      try {
        const presence = await this.#presenceFor(terms);
        return await this.#claim(presence, terms, setbacks);
      } catch (thrown) {
        const error = thrown as QuorateError;
        this.#checkWanted(terms);
        const refusedAt = error.reason === "OVERLOADED" ? (setbacks.overloadedAt ?? clock.now()) : undefined;
        setbacks.overloadedAt = refusedAt;
        if (error.reason === "CONDITION_FAILED" && ++setbacks.overtaken > mostOvertaken) throw error;
        if (error.reason === "UPGRADE_NEEDED") this.#unsupportedUntil = clock.now() + askAgainMs;
        else if (error.reason === "PRESENCE_ENDED" || error.reason === "CONDITION_FAILED") continue;
        else if (!terms.wait) throw error;
        else if (refusedAt === undefined ? !this.#sitsOut(error) : clock.now() - refusedAt > this.#patienceMs)
          throw error;
        else await atMost(clock, refusedAt === undefined ? retryMs : 5 * retryMs, undefined, terms.signal);
      }
    }
    return undefined;
  }

  heard(news: PresenceNews): void {
    this.#byId.get(news.presence)?.heard(news);
  }

  reconnect(): void {
    for (const presence of this.#byId.values()) presence.reconnect();
  }

  /** Loses every lease and place in line. */
  endAll(why: string, cause?: QuorateError): void {
    for (const presence of [...this.#byId.values()]) presence.end(why, cause);
  }

  /** Work may still be running, so leases are left to run out. The stream's end frees the places in line. */
  close(): void {
    this.#closed = true;
    this.endAll("the client was closed");
  }

  async #claim(presence: Presence, terms: Terms, setbacks: Setbacks): Promise<Hold> {
    const { clock, calls } = this.#ports;
    const claim = presence.add(terms);
    try {
      const epoch = await this.#awaitLease(presence, claim, setbacks);
      const release = (timeoutMs: number): Promise<void> => {
        // A revoked lease belongs to no claim. Left alone, it would keep the next holder waiting until it ran out.
        const freed = claim.revoked && calls.releaseLease({ name: terms.name, epoch }, { timeoutMs });
        return atMost(clock, timeoutMs, Promise.allSettled([presence.drop(claim), freed]));
      };
      return { epoch, left: () => presence.left(claim), release };
    } catch (thrown) {
      const { reason, message } = thrown as QuorateError;
      if (reason === "PRESENCE_ENDED" || reason === "UPGRADE_NEEDED") presence.end(message, thrown as QuorateError);
      // Even after a refusal, an earlier copy of the claim may be on its way.
      const dropped = presence.drop(claim);
      if (terms.signal?.aborted) await atMost(clock, leavingMs, dropped);
      throw thrown;
    }
  }

  /** Sending a claim again finds its place in line, and confirms a grant. */
  async #awaitLease(presence: Presence, claim: Claim, setbacks: Setbacks): Promise<bigint> {
    const { clock, calls } = this.#ports;
    const { terms, number } = claim;
    const { name, wait, value, limit, signal } = terms;
    const request = {
      presence: presence.id,
      claim: number,
      name,
      wait,
      value,
      limit,
      holder: terms.holder === this.#holder ? "" : terms.holder,
    };
    for (let late: { count: number; since: number } | undefined; ; ) {
      this.#checkWanted(terms);
      let disturbed = false;
      const woken = new Promise<void>((resolve) => {
        claim.wake = () => {
          disturbed = true;
          resolve();
        };
      });
      const sentAt = clock.now();
      try {
        const { lease } = await calls.claimLease({ ...request, awaitNews: wait && !claim.called }, { signal });
        this.#checkWanted(terms);
        if (presence.ended) throw new QuorateError("PRESENCE_ENDED", "the presence has ended");
        if (!lease) {
          setbacks.overloadedAt = undefined;
          setbacks.overtaken = 0;
          await atMost(clock, Number.POSITIVE_INFINITY, woken, signal);
          continue;
        }
        // News that came meanwhile may have been of its loss.
        if (!disturbed && presence.hold(claim, sentAt)) return lease.epoch;
        late ??= { count: 0, since: sentAt };
        if (++late.count >= mostLate && sentAt - late.since > this.#patienceMs)
          throw tooSlow(terms, clock.now() - sentAt);
      } catch (error) {
        if (!wait || !isOutage(error as QuorateError)) throw error;
        await atMost(clock, retryMs, undefined, signal);
      }
    }
  }

  /** A caller's signal ends its own wait, and not the opening, which others may share. */
  async #presenceFor(terms: Terms): Promise<Presence> {
    this.#checkWanted(terms);
    const key = `${terms.ttl} ${terms.grace}`;
    const opening = this.#byTerms.get(key) ?? this.#open(key, terms);
    this.#byTerms.set(key, opening);
    if (terms.signal) await atMost(this.#ports.clock, Number.POSITIVE_INFINITY, opening, terms.signal);
    this.#checkWanted(terms);
    return opening;
  }

  async #open(key: string, terms: Terms): Promise<Presence> {
    try {
      const request = { holder: this.#holder, ttl: durationFromMs(Math.ceil(terms.ttl)) };
      const { presence: id } = await this.#ports.calls.openPresence(request);
      const presence = new Presence(id, terms, this.#ports, () => {
        this.#byTerms.delete(key);
        this.#byId.delete(id);
      });
      this.#byId.set(id, presence);
      this.#everOpened = true;
      return presence;
    } catch (error) {
      this.#byTerms.delete(key);
      throw error;
    }
  }

  /** Until an authority has answered, a dead URL is more likely a mistake than an outage. */
  #sitsOut(error: QuorateError): boolean {
    return isOutage(error) && (this.#everOpened || error.reason !== "AUTHORITY_UNREACHABLE");
  }

  #checkWanted({ signal }: Terms): void {
    if (signal?.aborted || this.#closed) throw canceled(signal?.reason);
  }
}

function tooSlow({ name }: Terms, ms: number): QuorateError {
  const cause = `an answer takes ${Math.round(ms)} ms, which leaves no time to renew it: raise ttl, or lower grace`;
  return new QuorateError("LEASE_LOST", `cannot hold the lease ${JSON.stringify(name)}: ${cause}`);
}
