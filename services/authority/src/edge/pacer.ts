import type { Clock } from "@quorate/runtime/ports";

/** Starting a call through Connect takes a good part of a millisecond. */
const startsPerTurn = 32;

interface Job {
  readonly run: () => void;
  /** As a part of such a start. */
  readonly cost: number;
}

/**
 * Starts a few jobs in each turn of the event loop, taking its lanes in rotation. One read from a socket can hold
 * thousands of requests, and starting them all would keep every heartbeat and ping waiting for seconds. Even a
 * lone job waits for the end of the turn, because jobs that start together cost less.
 */
export class Pacer {
  readonly #clock: Pick<Clock, "soon">;
  readonly #lanes = new Map<string, Job[]>();
  #due = false;

  constructor(clock: Pick<Clock, "soon">) {
    this.#clock = clock;
  }

  waiting(lane: string): number {
    return this.#lanes.get(lane)?.length ?? 0;
  }

  add(lane: string, run: () => void, cost = 1): void {
    const job = { run, cost };
    if (!this.#lanes.get(lane)?.push(job)) this.#lanes.set(lane, [job]);
    this.#schedule();
  }

  #schedule(): void {
    if (!this.#due) this.#clock.soon(() => this.#turn());
    this.#due = true;
  }

  #turn(): void {
    this.#due = false;
    let started = 0;
    for (const [lane, jobs] of this.#lanes) {
      if (started >= startsPerTurn) break;
      const { run, cost } = jobs.shift() as Job;
      this.#lanes.delete(lane);
      if (jobs.length > 0) this.#lanes.set(lane, jobs);
      started += cost;
      run();
    }
    if (this.#lanes.size > 0) this.#schedule();
  }
}
