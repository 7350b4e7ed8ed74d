import type { Clock } from "@quorate/runtime/ports";

interface Event {
  readonly at: number;
  readonly order: number;
  readonly process: Process | undefined;
  run: (() => void) | undefined;
}

const maxStepsAtOneInstant = 100_000;
const settled = Promise.resolve();

/** Virtual time. One event runs at a time, and every promise that it resolves settles before the next. */
export class Scheduler {
  now = 0;
  steps = 0;
  readonly #heap: Event[] = [];
  #order = 0;
  #end: ((error?: unknown) => void) | undefined;

  after(ms: number, run: () => void, process?: Process): Event {
    const event = { at: this.now + ms, order: this.#order++, process, run };
    const heap = this.#heap;
    let slot = heap.length;
    for (; slot > 0 && precedes(event, heap[(slot - 1) >> 1]); slot = (slot - 1) >> 1)
      heap[slot] = heap[(slot - 1) >> 1];
    heap[slot] = event;
    return event;
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  /** Ends the run, unless something has ended it already. */
  fail(error: unknown): void {
    this.#end?.(error ?? new Error("failed"));
  }

  /** Runs events until the script has finished. Rejects with the first failure. */
  run(script: () => Promise<void>): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#end = (error) => {
        this.#end = undefined;
        if (error) reject(error);
        else resolve();
      };
      script().then(
        () => this.#end?.(),
        (error) => this.fail(error),
      );
      let last: Process | undefined;
      let stuck = 0;
      // A tick that is queued from a microtask runs only once all microtasks have.
      const drain = () => process.nextTick(step);
      const step = () => {
        if (!this.#end) return;
        try {
          if (last?.alive) last.stepped?.();
          const event = this.#next();
          stuck = event.at > this.now ? 0 : stuck + 1;
          if (stuck > maxStepsAtOneInstant) throw new Error("livelock: time has stopped advancing");
          this.now = event.at;
          this.steps++;
          last = event.process;
          event.run?.();
          settled.then(drain);
        } catch (error) {
          this.fail(error);
        }
      };
      settled.then(drain);
    });
  }

  #next(): Event {
    for (;;) {
      const event = this.#pop();
      if (!event.run || event.process?.alive === false) continue;
      if (!event.process?.backlog) return event;
      event.process.backlog.push(event);
    }
  }

  #pop(): Event {
    const heap = this.#heap;
    const [first] = heap;
    const moved = heap.pop();
    if (!first || !moved) throw new Error("deadlock: nothing is left to happen");
    let slot = 0;
    for (let child = 1; child < heap.length; child = 2 * slot + 1) {
      if (child + 1 < heap.length && precedes(heap[child + 1], heap[child])) child++;
      if (!precedes(heap[child], moved)) break;
      heap[slot] = heap[child];
      slot = child;
    }
    if (heap.length > 0) heap[slot] = moved;
    return first;
  }
}

function precedes(a: Event, b: Event): boolean {
  return a.at < b.at || (a.at === b.at && a.order < b.order);
}

export interface Skew {
  readonly rate: number;
  readonly wallOffsetMs: number;
}

/** One run of a program. It has its own clock, can be paused, and hears nothing once it is dead. */
export class Process {
  alive = true;
  /** While it is paused: what it has yet to hear of. */
  backlog: Event[] | undefined;
  /** Called after each of its steps. */
  stepped: (() => void) | undefined;
  readonly clock: Clock;
  readonly #scheduler: Scheduler;

  constructor(scheduler: Scheduler, { rate, wallOffsetMs }: Skew) {
    this.#scheduler = scheduler;
    const startedAt = scheduler.now;
    this.clock = {
      now: () => (scheduler.now - startedAt) * rate,
      wall: () => Math.floor(Date.UTC(2030, 0) + wallOffsetMs + scheduler.now * rate),
      after: (ms, run) => {
        const event = scheduler.after(Math.max(0, ms) / rate + 0.001, run, this);
        return () => {
          event.run = undefined;
        };
      },
      soon: (run) => void scheduler.after(0, run, this),
    };
  }

  pause(): void {
    this.backlog ??= [];
  }

  resume(): void {
    const missed = this.backlog ?? [];
    this.backlog = undefined;
    for (const event of missed) this.#scheduler.after(0, () => event.run?.(), this);
  }
}
