import type { HandlerContext } from "@connectrpc/connect";
import type { Clock } from "@quorate/runtime/ports";
import { FairQueue } from "../logic/feed/fair-queue.ts";
import { callOf } from "./call.ts";

const leastIntervalMs = 1000;
/** An actor with more streams than this gets its heartbeats further apart, so that they cannot fill the authority. */
const perActorPerSecond = 1000;
/** Thousands can fall due in one turn of the event loop, and commands must not wait for them all. */
const perSlice = 32;

type Handler<I, O> = (request: I, context: HandlerContext) => AsyncIterable<O>;
type Due = { readonly actor: string; send(): void };
type Heartbeat = { heartbeatMs: number };

/**
 * Fills the pauses of the streams that ask for it. A heartbeat shows that the authority runs. It vouches for what is
 * behind the authority because each stream ends, or says that it is stale, when that stops answering.
 */
export class Heartbeats {
  readonly #clock: Clock;
  readonly #streams = new Map<string, Set<object>>();
  readonly #due = new FairQueue<Due>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  around<I extends { heartbeats: boolean }, O>(handler: Handler<I, O>): Handler<I, O | Heartbeat> {
    return (request, context) => {
      const messages = handler(request, context);
      return request.heartbeats ? this.#interleave(messages[Symbol.asyncIterator](), context) : messages;
    };
  }

  async *#interleave<O>(messages: AsyncIterator<O>, context: HandlerContext): AsyncGenerator<O | Heartbeat> {
    const { caller, signal } = callOf(context);
    const streams = this.#streams.get(caller.actor) ?? new Set();
    const leave = (): void => {
      if (streams.delete(messages) && streams.size === 0) this.#streams.delete(caller.actor);
    };
    this.#streams.set(caller.actor, streams.add(messages));
    signal.addEventListener("abort", leave);
    let heartbeatMs = leastIntervalMs;
    const heartbeat = (): Heartbeat => {
      heartbeatMs = Math.max(leastIntervalMs, Math.ceil((1000 * streams.size) / perActorPerSecond));
      return { heartbeatMs };
    };
    try {
      let next = await messages.next();
      yield heartbeat();
      while (!next.done) {
        yield next.value;
        const pending = messages.next();
        const arrivesWithin = this.#timed(pending, caller.actor);
        while (!(await arrivesWithin(heartbeatMs))) yield heartbeat();
        next = await pending;
      }
    } finally {
      leave();
      messages.return?.().catch(() => {});
    }
  }

  /** `Promise.race` would leave a reaction on the promise for each heartbeat, for as long as the stream is quiet. */
  #timed(promise: Promise<unknown>, actor: string): (ms: number) => Promise<boolean> {
    let settled = false;
    let wake = (): void => {};
    const settle = (): void => {
      settled = true;
      wake();
    };
    promise.then(settle, settle);
    return (ms) =>
      new Promise((resolve) => {
        if (settled) return resolve(true);
        const cancel = this.#clock.after(ms, () => this.#enqueue({ actor, send: () => resolve(false) }));
        wake = () => {
          cancel();
          resolve(true);
        };
      });
  }

  #enqueue(due: Due): void {
    if (this.#due.empty) this.#clock.soon(() => this.#sendSlice());
    this.#due.add(due);
  }

  #sendSlice(): void {
    for (let sent = 0; sent < perSlice; sent++) this.#due.take()?.send();
    if (!this.#due.empty) this.#clock.soon(() => this.#sendSlice());
  }
}
