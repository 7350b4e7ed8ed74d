import type { Authority } from "./authorities.ts";

/** Any authority, of any version, begins a stream this soon unless something is wrong. */
const firstMessageMs = 1000;
const latenessMs = { noted: 500, allowed: 2000 };
/** If this process was the one that stalled, what arrived meanwhile is read in this time. */
const lastLookMs = 250;
const mostDoublings = 4;
/** A heartbeat and a first response. They are small, so they say little about the link. */
const openingMessages = 2;

/** When a message last came late from each authority. While that goes on, streams are queueing and not dead. */
const lateAt = new WeakMap<Authority, number>();

/** Judges how long a watch may wait for a message, over all of its streams. */
export class Silence {
  #stream: { readonly authority: Authority; readonly abandon: () => void } | undefined;
  #promisedMs: number | undefined;
  #since = 0;
  #heard = 0;
  /** Streams in a row that fell silent early. Each doubles the wait, so that a slow link is not redialled for ever. */
  #strikes = 0;
  #timer: NodeJS.Timeout | undefined;

  beginStream(authority: Authority, abandon: () => void): void {
    this.#stream = { authority, abandon };
    this.#promisedMs = firstMessageMs;
    this.#heard = 0;
    this.listen();
  }

  /** Call it only while waiting for a message: the time that a consumer takes is not the authority's silence. */
  listen(): void {
    if (this.#promisedMs === undefined) return;
    this.#since = performance.now();
    this.#judgeAfter((this.#promisedMs + latenessMs.allowed) * 2 ** Math.min(this.#strikes, mostDoublings));
  }

  heard(heartbeatMs: number | undefined): void {
    this.stop();
    if (!this.#stream || this.#promisedMs === undefined) return;
    const now = performance.now();
    if (now - this.#since > this.#promisedMs + latenessMs.noted) lateAt.set(this.#stream.authority, now);
    if (++this.#heard > openingMessages) this.#strikes = 0;
    // An authority that does not begin with a heartbeat sends none.
    if (heartbeatMs !== undefined || this.#heard === 1) this.#promisedMs = heartbeatMs;
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #judgeAfter(ms: number): void {
    this.#timer = setTimeout(() => {
      this.#timer = setTimeout(() => this.#judge(), lastLookMs);
    }, ms);
  }

  #judge(): void {
    if (!this.#stream) return;
    const queueingMs = (lateAt.get(this.#stream.authority) ?? 0) + latenessMs.allowed - performance.now();
    if (queueingMs > 0) this.#judgeAfter(queueingMs);
    else {
      if (this.#heard <= openingMessages) this.#strikes++;
      this.#stream.abandon();
    }
  }
}
