import { MembershipService } from "@quorate/api/v1/membership";
import type { Authorities, Authority } from "./authorities.ts";
import { lineageOf } from "./lineage.ts";
import { following, pause } from "./retry.ts";

const answerMs = 1500;
const againMs = 1000;
/** Behind a load balancer the next stream may reach the same authority, which is then left without asking again. */
const trustedMs = 3000;

/**
 * An authority that is cut off from the nodes reports what a lost quorum would. So while a watch's status is stale,
 * this asks every authority, and moves the watch to one that has a leader.
 */
export class SecondOpinion {
  readonly #authorities: Authorities;
  #asking: AbortController | undefined;
  #confirmedAt = Number.NEGATIVE_INFINITY;

  constructor(authorities: Authorities) {
    this.#authorities = authorities;
  }

  /** Aborts `stream` if there is a better one to be had: before returning, or later while the status stays stale. */
  async review(stale: boolean, stream: AbortController): Promise<void> {
    if (!stale) return this.#asking?.abort();
    if (this.#asking?.signal.aborted === false) return;
    if (performance.now() - this.#confirmedAt < trustedMs) return stream.abort();
    this.#asking = following(stream.signal);
    const { signal } = this.#asking;
    await this.#ask(stream, signal);
    void this.#keepAsking(stream, signal);
  }

  async #keepAsking(stream: AbortController, signal: AbortSignal): Promise<void> {
    for (await pause(againMs, signal); !signal.aborted; await pause(againMs, signal)) await this.#ask(stream, signal);
  }

  async #ask(stream: AbortController, signal: AbortSignal): Promise<void> {
    const answers = this.#authorities.all.map((authority) => this.#confirmedBy(authority, signal));
    const better = await Promise.any(answers).catch(() => undefined);
    if (!better || signal.aborted) return;
    this.#confirmedAt = performance.now();
    this.#authorities.prefer(better);
    stream.abort();
  }

  async #confirmedBy(authority: Authority, signal: AbortSignal): Promise<Authority> {
    const { getStatus } = MembershipService.method;
    const asked = this.#authorities.history.newest;
    const { message, header } = await authority.calls.transport.unary(getStatus, signal, answerMs, undefined, {});
    if (message.stale || this.#authorities.admit(authority, lineageOf(header), asked)) throw new Error("no leader");
    return authority;
  }
}
