import type { Refusal } from "@quorate/api/v1/errors";
import type { Clock } from "@quorate/runtime/ports";
import { refuse, Share } from "@quorate/state";
import type { PolledCaller } from "./authority.ts";

/** Each lane has its own window, so that none waits behind another. */
export type Lane = "renewals" | "commands" | "reads" | "stale reads";

/** In commands. The window is what the leader works off in a fraction of a second, and fills a long round trip. */
const windowWeight = 8192;
const queueWeight = 200_000;
/** What a call costs the leader besides its commands. */
const callWeight = 7;

interface Waiting {
  readonly weight: number;
  readonly start: () => void;
}

interface Window {
  sent: number;
  /** By actor, in the order of their turns. */
  readonly queues: Map<string, Set<Waiting>>;
}

/**
 * Keeps the backlog here, where actors can take turns, and not in the leader's log, where a renewal would wait
 * behind all of it.
 */
export class FairQueue {
  readonly share = new Share("queued commands", queueWeight);
  readonly #clock: Clock;
  readonly #windows = new Map<Lane, Window>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Sends in the caller's turn. A refusal means that nothing was sent. */
  async run<T>(
    lane: Lane,
    size: number,
    caller: PolledCaller,
    send: () => Promise<T>,
  ): Promise<T | { case: "refusal"; value: Refusal }> {
    const { actor } = caller;
    const weight = size + callWeight;
    const full = this.share.check(actor, weight, lane === "renewals");
    if (full) return { case: "refusal", value: full };
    const window = this.#windows.get(lane) ?? { sent: 0, queues: new Map() };
    this.#windows.set(lane, window);
    this.share.add(actor, weight);
    try {
      if (window.sent < windowWeight) window.sent += weight;
      else if (!(await this.#awaitTurn(window, weight, caller))) {
        const message = `this actor's share of queued commands did not reach the leader in time: retry later`;
        return { case: "refusal", value: refuse("OVERLOADED", message) };
      }
      try {
        return await send();
      } finally {
        window.sent -= weight;
        startNext(window);
      }
    } finally {
      this.share.add(actor, -weight);
    }
  }

  #awaitTurn({ queues }: Window, weight: number, { actor, deadline }: PolledCaller): Promise<boolean> {
    const queue = queues.get(actor) ?? new Set();
    queues.set(actor, queue);
    return new Promise((resolve) => {
      const start = (): void => {
        cancel();
        resolve(true);
      };
      const waiting = { weight, start };
      const cancel = this.#clock.after(Math.max(0, deadline - this.#clock.now()), () => {
        queue.delete(waiting);
        resolve(false);
      });
      queue.add(waiting);
    });
  }
}

function startNext(window: Window): void {
  const { queues } = window;
  // An actor that is put back goes to the end, where this loop comes to it again.
  for (const [actor, queue] of queues) {
    if (window.sent >= windowWeight) return;
    queues.delete(actor);
    const [first] = queue;
    if (!first) continue;
    queue.delete(first);
    if (queue.size > 0) queues.set(actor, queue);
    window.sent += first.weight;
    first.start();
  }
}
