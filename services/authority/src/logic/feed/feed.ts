import { Reason, type Refusal } from "@quorate/api/v1/errors";
import type { WatchResponse } from "@quorate/api/v1/ownership";
import { sleep } from "@quorate/runtime/conditions";
import type { Clock } from "@quorate/runtime/ports";
import { refuse, subjectOf } from "@quorate/state";
import type { Refusable } from "../authority.ts";
import { FairQueue } from "./fair-queue.ts";
import { FanOut } from "./fan-out.ts";
import { History } from "./history.ts";
import type { Confirmed, LeaderSource } from "./leader-source.ts";
import type { Delivery, Watcher } from "./watcher.ts";

const historyBytes = 12 * 1024 * 1024;
const confirmEveryMs = 500;
const retryMs = 100;
const endingsPerSlice = 16;

const recovered = refuse(
  "REVISION_COMPACTED",
  "the cluster was recovered or replaced: list again, and watch from the list's revision",
);
const leaderLost = refuse(
  "NO_LEADER",
  "no leader answers this authority: resume from the last revision, at another authority if there is one",
);

/**
 * Reads each event from the leader once, for all of an authority's watchers. It runs for as long as it has a watcher
 * and a leader of its lineage. A watcher that asks for a page is in one of three places: up to date, in the fan-out,
 * or behind the history.
 */
export class Feed {
  readonly lineage: string;
  readonly #source: LeaderSource;
  readonly #clock: Clock;
  readonly #history = new History(historyBytes);
  readonly #watchers = new Set<Watcher>();
  readonly #upToDate = new Set<Watcher>();
  readonly #fanOut: FanOut;
  readonly #behind = new FairQueue<Watcher>();
  readonly #stop = new AbortController();
  /** The revision after which new events are being read. */
  #head: bigint;
  #confirmed: bigint;
  #catchingUp = false;

  constructor(source: LeaderSource, clock: Clock, { lineage, revision }: Confirmed) {
    this.lineage = lineage;
    this.#source = source;
    this.#clock = clock;
    this.#head = revision;
    this.#confirmed = revision;
    this.#fanOut = new FanOut(clock, this.#history, {
      size: () => this.#watchers.size,
      place: (watcher) => this.#place(watcher),
    });
    void this.#follow();
    void this.#keepConfirming();
  }

  get stopped(): boolean {
    return this.#stop.signal.aborted;
  }

  add(watcher: Watcher): void {
    this.#watchers.add(watcher);
  }

  next(watcher: Watcher): Promise<Delivery> {
    const delivery = watcher.next();
    this.#place(watcher);
    return delivery;
  }

  remove(watcher: Watcher, refusal?: Refusal): void {
    watcher.end(refusal);
    for (const place of [this.#watchers, this.#upToDate, this.#fanOut, this.#behind]) place.delete(watcher);
    if (this.#watchers.size === 0) this.#halt();
  }

  #halt(): void {
    this.#stop.abort();
    // A watch that is not being read still refers to this feed.
    this.#history.clear();
  }

  /** Ending a stream costs more than sending it a page, so this too goes in slices. */
  #fail(refusal: Refusal): void {
    if (this.stopped) return;
    this.#halt();
    const watchers = [...this.#watchers];
    const endSome = (): void => {
      for (const watcher of watchers.splice(-endingsPerSlice)) this.remove(watcher, refusal);
      if (watchers.length > 0) this.#clock.soon(endSome);
    };
    endSome();
  }

  #place(watcher: Watcher): void {
    if (watcher.ended || this.stopped) return;
    if (watcher.position >= this.#head) this.#upToDate.add(watcher);
    else if (this.#history.has(watcher.position + 1n)) this.#fanOut.add(watcher);
    else {
      this.#behind.add(watcher);
      if (!this.#catchingUp) void this.#catchUp();
    }
  }

  async #follow(): Promise<void> {
    while (!this.stopped) {
      const { value, refusal } = await this.#read(this.#head);
      if (this.stopped) return;
      if (value) this.#announce(value);
      else if (refusal.reason === Reason.REVISION_COMPACTED && this.#confirmed > this.#head) this.#skip();
      // If the trouble lasts, the confirmations fail too.
      else await sleep(this.#clock, retryMs);
    }
  }

  /** A watcher that the page does not concern moves past it with no more work. */
  #announce({ events, revision }: WatchResponse): void {
    const subjects = events.map(subjectOf).sort();
    this.#head = revision;
    for (const watcher of this.#upToDate) {
      if (watcher.position >= revision) continue;
      if (anyStartsWith(subjects, watcher.filter.prefix)) this.#wake(watcher);
      else watcher.position = revision;
    }
  }

  /** The feed itself fell behind what the leader keeps. Each watcher finds out whether it did too. */
  #skip(): void {
    this.#head = this.#confirmed;
    for (const watcher of this.#upToDate) this.#wake(watcher);
  }

  #wake(watcher: Watcher): void {
    this.#upToDate.delete(watcher);
    this.#fanOut.add(watcher);
  }

  /** One page at a time, into the history, so that watchers which resume together share each page. */
  async #catchUp(): Promise<void> {
    this.#catchingUp = true;
    for (let watcher = this.#behind.take(); watcher && !this.stopped; watcher = this.#behind.take()) {
      const missing = !this.#history.has(watcher.position + 1n);
      const refusal = missing ? (await this.#read(watcher.position)).refusal : undefined;
      if (refusal && !this.stopped) this.remove(watcher, refusal);
      else this.#place(watcher);
    }
    this.#catchingUp = false;
  }

  async #read(after: bigint): Promise<Refusable<WatchResponse>> {
    const page = await this.#source.eventsAfter(after, this.#stop.signal);
    if (this.#source.lineage !== this.lineage) this.#fail(recovered);
    if (page.value && !this.stopped) this.#history.add(page.value.events);
    return page;
  }

  /** A question that waits for events proves nothing: a cut link and a quiet cluster look alike. */
  async #keepConfirming(): Promise<void> {
    for (;;) {
      await sleep(this.#clock, confirmEveryMs);
      if (this.stopped) return;
      const { value, refusal } = await this.#source.confirm();
      if (refusal) return this.#fail(refusal.reason === Reason.NO_LEADER ? leaderLost : refusal);
      if (value.lineage !== this.lineage) return this.#fail(recovered);
      this.#confirmed = value.revision;
      const now = this.#clock.now();
      for (const watcher of this.#upToDate) if (watcher.isOwedProgress(now)) this.#wake(watcher);
    }
  }
}

function anyStartsWith(sorted: readonly string[], prefix: string): boolean {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] as string) < prefix) low = middle + 1;
    else high = middle;
  }
  return sorted[low]?.startsWith(prefix) ?? false;
}
