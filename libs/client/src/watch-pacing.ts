const stepsPerTurn = 8;
/** A step may decode a page of a thousand events, so a turn that has lasted this long begins no more. */
const turnMs = 10;
const openingsAtOnce = 64;

/** A number of places, given out first come, first served. */
class Places {
  readonly #waiting = new Set<() => void>();
  #free: number;

  constructor(count: number) {
    this.#free = count;
  }

  /** False, with no place taken, if the signal aborts during the wait. */
  async take(signal?: AbortSignal): Promise<boolean> {
    if (this.#free > 0) {
      this.#free--;
      return true;
    }
    return new Promise((resolve) => {
      const admit = (): void => resolve(true);
      this.#waiting.add(admit);
      signal?.addEventListener("abort", () => this.#waiting.delete(admit) && resolve(false));
    });
  }

  giveBack(): void {
    const [next] = this.#waiting;
    if (!next) this.#free++;
    else if (this.#waiting.delete(next)) next();
  }
}

/** Keeps any number of watches from crowding out a client's other calls, lease renewals above all. */
export class WatchPacing {
  readonly #steps = new Places(stepsPerTurn);
  readonly #openings = new Places(openingsAtOnce);
  /** Oldest first. */
  readonly #unanswered = new Set<AbortSignal>();
  #turnEndsAt: number | undefined;

  /** Messages that have arrived are read in microtasks, which would otherwise keep timers and sockets waiting. */
  async step(): Promise<void> {
    await this.#steps.take();
    setImmediate(() => this.#passOn());
  }

  /** An authority works through every new call that has arrived before it does anything else, pings included. */
  async awaitOpening(stream: AbortSignal): Promise<void> {
    if (stream.aborted || !(await this.#openings.take(stream))) return;
    this.#unanswered.add(stream);
    if (stream.aborted) this.#release(stream);
    else stream.addEventListener("abort", () => this.#release(stream));
    await this.step();
  }

  /** An older opening that this one overtook is stuck somewhere else, as behind a load balancer, and holds up no more. */
  answered(stream: AbortSignal): void {
    for (const oldest of this.#unanswered) {
      if (!this.#unanswered.has(stream)) break;
      this.#release(oldest);
    }
  }

  #passOn(): void {
    if (this.#turnEndsAt === undefined) {
      this.#turnEndsAt = performance.now() + turnMs;
      setImmediate(() => {
        this.#turnEndsAt = undefined;
      });
    } else if (performance.now() > this.#turnEndsAt) return void setImmediate(() => this.#passOn());
    this.#steps.giveBack();
  }

  #release(stream: AbortSignal): void {
    if (this.#unanswered.delete(stream)) this.#openings.giveBack();
  }
}
