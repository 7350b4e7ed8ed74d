import type { Clock } from "@quorate/runtime/ports";
import { FairQueue } from "./fair-queue.ts";
import type { History } from "./history.ts";
import type { Watcher } from "./watcher.ts";

const kibibyte = 1024;
/** Work is counted in bytes sent. A slice takes a few milliseconds. */
const cost = { slice: 256 * kibibyte, message: 8 * kibibyte, search: 64, eventSearched: 8 };
/**
 * A page can stay in the socket of a watcher that has stopped reading, and every watcher waits for one page of each
 * other. So pages shrink as watchers multiply.
 */
const pageBytes = { least: 4 * kibibyte, most: 128 * kibibyte, ofAllWatchers: 16 * kibibyte * kibibyte };

export interface Audience {
  size(): number;
  /** Takes back a watcher for which the search found nothing. */
  place(watcher: Watcher): void;
}

/**
 * Gives watchers their pages, one slice of work in each turn of the event loop, so that commands never wait for more.
 * A page is encoded as soon as it is delivered, which keeps that within the slice too.
 */
export class FanOut {
  readonly #clock: Clock;
  readonly #history: History;
  readonly #audience: Audience;
  readonly #queue = new FairQueue<Watcher>();
  #scheduled = false;

  constructor(clock: Clock, history: History, audience: Audience) {
    this.#clock = clock;
    this.#history = history;
    this.#audience = audience;
  }

  add(watcher: Watcher): void {
    this.#queue.add(watcher);
    this.#schedule();
  }

  delete(watcher: Watcher): void {
    this.#queue.delete(watcher);
  }

  #schedule(): void {
    if (this.#scheduled || this.#queue.empty) return;
    this.#scheduled = true;
    this.#clock.soon(() => {
      this.#slice();
      this.#scheduled = false;
      this.#schedule();
    });
  }

  #slice(): void {
    const now = this.#clock.now();
    const share = pageBytes.ofAllWatchers / this.#audience.size();
    const limit = Math.max(pageBytes.least, Math.min(pageBytes.most, share));
    for (let spent = 0; spent < cost.slice; ) {
      const watcher = this.#queue.take();
      if (!watcher) return;
      const { events, bytes, revision } = this.#history.read(watcher.position, watcher.filter, limit);
      spent += cost.search + cost.eventSearched * Number(revision - watcher.position);
      watcher.position = revision;
      if (events.length > 0 || watcher.isOwedProgress(now)) {
        spent += cost.message + bytes;
        watcher.deliver(events, now);
      } else this.#audience.place(watcher);
    }
  }
}
