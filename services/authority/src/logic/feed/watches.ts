import type { WatchRequest, WatchResponse } from "@quorate/api/v1/ownership";
import { checkFilter, filterOf, refuse } from "@quorate/state";
import type { Caller, Refusable } from "../authority.ts";
import type { Cluster } from "../cluster.ts";
import { Feed } from "./feed.ts";
import { LeaderSource } from "./leader-source.ts";
import { pageOf, Watcher } from "./watcher.ts";

/** Opens watches, all on one feed. With no watch there is no feed, and nothing is asked of the leader. */
export class Watches {
  readonly #cluster: Cluster;
  readonly #source: LeaderSource;
  #feed: Feed | undefined;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    this.#source = new LeaderSource(cluster);
  }

  async *open(request: WatchRequest, { actor, signal }: Caller): AsyncGenerator<Refusable<WatchResponse>> {
    const invalid = checkFilter(request);
    if (invalid) return yield { refusal: invalid };
    // The feed may be behind, so only the leader can say where "now" is.
    const { value: confirmed, refusal } = await this.#source.confirm();
    if (refusal) return yield { refusal };
    if (signal?.aborted) return;
    const start = request.afterRevision ?? confirmed.revision;
    if (start > confirmed.revision) {
      const message = `there is no revision ${start}: list again, and watch from the list's revision`;
      yield pageOf([], start);
      return yield { refusal: refuse("REVISION_COMPACTED", message) };
    }

    if (this.#feed?.lineage !== confirmed.lineage || this.#feed.stopped) {
      this.#feed = new Feed(this.#source, this.#cluster.ports.clock, confirmed);
    }
    const feed = this.#feed;
    const watcher = new Watcher(actor, filterOf(request), start, this.#cluster.now());
    const leave = (): void => feed.remove(watcher);
    feed.add(watcher);
    // A stream whose caller has gone may never be resumed, so `finally` alone would not do.
    signal?.addEventListener("abort", leave);
    try {
      yield pageOf([], start);
      for (let page = await feed.next(watcher); page; page = await feed.next(watcher)) {
        yield page;
        if (page.refusal) return;
      }
    } finally {
      signal?.removeEventListener("abort", leave);
      leave();
    }
  }
}
