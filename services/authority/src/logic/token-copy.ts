import type { TokenList } from "@quorate/api/internal/v1/control";
import type { Token } from "@quorate/api/v1/tokens";
import { Conditions, sleep } from "@quorate/runtime/conditions";
import { refuse } from "@quorate/state";
import type { ClusterTokens, Refusable } from "./authority.ts";
import type { Cluster } from "./cluster.ts";

/** How long a confirmation holds, from when it was asked for. So this is also the longest that a revoked token works. */
const trustMs = 1000;
const pollMs = 250;
/** Calls that miss share a question, so no flood of wrong tokens has them asked more often than this. */
const leastGapMs = 50;
/** How long a call waits for a confirmation, before it is better off at another authority. */
const patienceMs = 1000;
/** An answer this late confirms nothing, but it may bring a long list, after which the next is quick. */
const attemptMs = 3000;

/** It goes to callers who are not yet known, so it says nothing of the cluster. */
const unconfirmed = refuse(
  "NO_LEADER",
  "the token cannot be checked, since no quorum answers this authority: retry, or use a token from the principals file",
);

type ListSource = Pick<Cluster, "ports" | "leader" | "closed" | "now" | "until">;

/** This authority's copy of the cluster's tokens. It asks for nothing while it is empty and no call misses. */
export class TokenCopy implements ClusterTokens {
  readonly #cluster: ListSource;
  readonly #conditions: Conditions;
  readonly #listeners: (() => void)[] = [];
  #byHash = new Map<string, Token | undefined>();
  #version = "";
  /** How many questions have been sent, and the number of the last that was answered. */
  #asked = 0;
  #answered = 0;
  #trustedUntil = Number.NEGATIVE_INFINITY;
  #cancelLapse = (): void => {};
  #waiting = 0;
  #polling = false;

  constructor(cluster: ListSource) {
    this.#cluster = cluster;
    this.#conditions = new Conditions(cluster.ports.clock);
  }

  peek(sha256: string): Refusable<Token | undefined> {
    return this.#trusted ? { value: this.#byHash.get(sha256) } : { refusal: unconfirmed };
  }

  async find(sha256: string, deadline: number): Promise<Refusable<Token | undefined>> {
    const held = this.peek(sha256);
    if (held.value) return held;
    return (await this.confirm(deadline)) ? this.peek(sha256) : { refusal: unconfirmed };
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  /** Resolves to true once the copy has every change that was acknowledged before this call. */
  async confirm(deadline: number): Promise<boolean> {
    const asked = this.#asked;
    if (this.#waiting++ === 0) this.#conditions.check();
    if (!this.#polling) void this.#poll();
    const giveUpAt = Math.min(deadline, this.#cluster.now() + patienceMs);
    const confirmed = await this.#conditions.until(() => this.#answered > asked && this.#trusted, giveUpAt);
    this.#waiting--;
    return confirmed;
  }

  get #trusted(): boolean {
    return this.#cluster.now() < this.#trustedUntil;
  }

  async #poll(): Promise<void> {
    const cluster = this.#cluster;
    this.#polling = true;
    while (!cluster.closed && (this.#byHash.size > 0 || this.#waiting > 0)) {
      await cluster.until(() => cluster.leader !== undefined, cluster.now() + patienceMs);
      const sentAt = cluster.now();
      const question = ++this.#asked;
      const list = await this.#ask();
      if (list) this.#adopt(list, question, sentAt);
      // A timer that is already due still costs a turn of the event loop, and turns are long when calls flood in.
      if (cluster.now() >= sentAt + pollMs) continue;
      await sleep(cluster.ports.clock, Math.max(0, sentAt + leastGapMs - cluster.now()));
      await this.#conditions.until(() => this.#waiting > 0 || !list, sentAt + pollMs);
    }
    this.#polling = false;
  }

  async #ask(): Promise<Pick<TokenList, "version" | "tokens"> | undefined> {
    const { leader } = this.#cluster;
    // Such a node does not know the question, and cannot lead a cluster that has tokens.
    if (leader && !leader.supports(2)) return { version: "", tokens: [] };
    const reply = await leader?.call({ case: "tokens", value: this.#version }, attemptMs);
    return reply?.case === "tokens" ? reply.value : undefined;
  }

  #adopt({ version, tokens }: Pick<TokenList, "version" | "tokens">, question: number, sentAt: number): void {
    const changed = version !== this.#version;
    if (changed) this.#byHash = new Map(tokens.map(({ sha256, token }) => [sha256, token]));
    this.#version = version;
    this.#answered = question;
    this.#trustedUntil = sentAt + trustMs;
    this.#cancelLapse();
    if (this.#byHash.size > 0) this.#awaitLapse();
    if (changed) this.#notify();
    this.#conditions.check();
  }

  /** A timer may fire a little early. */
  #awaitLapse(): void {
    const leftMs = this.#trustedUntil - this.#cluster.now();
    if (leftMs > 0) this.#cancelLapse = this.#cluster.ports.clock.after(leftMs, () => this.#awaitLapse());
    else this.#notify();
  }

  #notify(): void {
    for (const listener of this.#listeners) listener();
  }
}
