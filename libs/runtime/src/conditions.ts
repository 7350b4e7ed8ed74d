import type { Clock } from "./ports.ts";

interface Waiter {
  readonly holds: () => boolean;
  readonly settle: (held: boolean) => void;
}

/** Lets code wait for a condition on some state, whose owner calls `check` after each change. */
export class Conditions {
  readonly #clock: Clock;
  readonly #waiters = new Set<Waiter>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Resolves to true once the condition holds, or to false at the deadline on the monotonic clock. */
  until(holds: () => boolean, deadline: number): Promise<boolean> {
    if (holds()) return Promise.resolve(true);
    return new Promise((resolve) => {
      const settle = (held: boolean): void => {
        this.#waiters.delete(waiter);
        cancel();
        resolve(held);
      };
      const waiter = { holds, settle };
      const cancel = this.#clock.after(Math.max(0, deadline - this.#clock.now()), () => settle(false));
      this.#waiters.add(waiter);
    });
  }

  check(): void {
    for (const waiter of this.#waiters) if (waiter.holds()) waiter.settle(true);
  }
}

export function sleep(clock: Clock, ms: number): Promise<void> {
  return new Promise((resolve) => clock.after(ms, resolve));
}
