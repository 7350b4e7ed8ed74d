import type { Refusal } from "@quorate/api/v1/errors";
import type { Event, WatchResponse } from "@quorate/api/v1/ownership";
import type { EventFilter } from "@quorate/state";
import type { Refusable } from "../authority.ts";

/** How often a watcher hears that the revision has moved, while only other prefixes change. */
const progressMs = 4000;

/** Undefined ends the watch quietly. */
export type Delivery = Refusable<WatchResponse> | undefined;

export function pageOf(events: Event[], revision: bigint): { value: WatchResponse } {
  return { value: { $typeName: "quorate.v1.WatchResponse", events, revision } };
}

/** One watch's place in a feed. It holds no events, so one that is not read costs nothing more. */
export class Watcher {
  readonly actor: string;
  readonly filter: EventFilter;
  /** Every event that matches up to this revision has been delivered. */
  position: bigint;
  #told: { readonly revision: bigint; readonly at: number };
  #resolve: ((delivery: Delivery) => void) | undefined;
  #ending: { readonly delivery: Delivery } | undefined;

  constructor(actor: string, filter: EventFilter, position: bigint, now: number) {
    this.actor = actor;
    this.filter = filter;
    this.position = position;
    this.#told = { revision: position, at: now };
  }

  get ended(): boolean {
    return this.#ending !== undefined;
  }

  next(): Promise<Delivery> {
    if (this.#ending) return Promise.resolve(this.#ending.delivery);
    return new Promise((resolve) => {
      this.#resolve = resolve;
    });
  }

  isOwedProgress(now: number): boolean {
    return this.position > this.#told.revision && now - this.#told.at >= progressMs;
  }

  deliver(events: Event[], now: number): void {
    this.#told = { revision: this.position, at: now };
    this.#settle(pageOf(events, this.position));
  }

  end(refusal: Refusal | undefined): void {
    this.#ending ??= { delivery: refusal && { refusal } };
    this.#settle(this.#ending.delivery);
  }

  #settle(delivery: Delivery): void {
    this.#resolve?.(delivery);
    this.#resolve = undefined;
  }
}
