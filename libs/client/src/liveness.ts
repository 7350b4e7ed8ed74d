const tickMs = 250;
/** In ticks: how overdue an answer is before the first probe, and at most before a later one. */
const firstProbe = 4;
const lastProbe = 16;
const patience = 8;

export const probeSilenceMs = patience * tickMs;

/**
 * Finds out whether an authority that owes an answer still runs. A proxy answers pings for a frozen one, so only the
 * authority's own answers count. It counts ticks and not time, so that a stall of this process blames nobody.
 */
export class Liveness {
  readonly #probe: () => void;
  readonly #dead: () => void;
  #owed = 0;
  #quiet = 0;
  #probeAt = firstProbe;
  #probed = false;
  #timer: NodeJS.Timeout | undefined;

  /** `probe` asks something that a running authority answers at once. */
  constructor(probe: () => void, dead: () => void) {
    this.#probe = probe;
    this.#dead = dead;
  }

  /** An answer is owed from now until `settled`. */
  expect(): void {
    if (this.#owed++ === 0) this.heard();
    if (!this.#probed) this.#probeAt = Math.max(firstProbe, Math.min(this.#probeAt, this.#quiet + firstProbe));
    this.#timer ??= setInterval(() => this.#tick(), tickMs).unref();
  }

  settled(): void {
    this.#owed--;
  }

  heard(): void {
    // A call that waits in line is overdue for hours, and should not cost a probe each second.
    if (this.#probed) this.#probeAt = Math.min(2 * this.#probeAt, lastProbe);
    this.#probed = false;
    this.#quiet = 0;
  }

  #tick(): void {
    if (this.#owed === 0) {
      clearInterval(this.#timer);
      this.#timer = undefined;
    } else if (++this.#quiet >= this.#probeAt + patience) {
      this.heard();
      this.#dead();
    } else if (this.#quiet >= this.#probeAt && !this.#probed) {
      this.#probed = true;
      this.#probe();
    }
  }
}
