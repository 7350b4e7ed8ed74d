const stepsPerTurn = 16;
const openingsAtOnce = 64;
/** An authority that does not answer holds up the other openings for no longer than this. */
const openingMs = 500;

/** A number of places, given out first come, first served. */
class Places {
  readonly #waiting = new Set<() => void>();
  #free: number;

  constructor(count: number) {
    this.#free = count;
  }

  async take(): Promise<void> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.add(resolve));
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

  /** Messages that have arrived are read in microtasks, which would otherwise keep timers and sockets waiting. */
  async step(): Promise<void> {
    await this.#steps.take();
    setImmediate(() => this.#steps.giveBack());
  }

  /** An authority works through every new call that has arrived before it does anything else. */
  async beginOpening(): Promise<() => void> {
    await this.#openings.take();
    let open = true;
    const end = (): void => {
      clearTimeout(timer);
      if (open) this.#openings.giveBack();
      open = false;
    };
    const timer = setTimeout(end, openingMs);
    return end;
  }
}
