import type { Event } from "@quorate/api/v1/ownership";
import { type EventFilter, eventBytes } from "@quorate/state";

const blockEvents = 256n;
const blocksPerRead = 16;

interface Block {
  /** By revision, with holes. */
  readonly events: (Event | undefined)[];
  bytes: number;
}

export interface Excerpt {
  readonly events: Event[];
  readonly bytes: number;
  /** Up to which the history was searched. */
  readonly revision: bigint;
}

/** The events that were last read from a leader, new or old, up to a number of bytes. */
export class History {
  readonly #limit: number;
  /** The one that was added to longest ago comes first. */
  readonly #blocks = new Map<bigint, Block>();
  #bytes = 0;

  constructor(limitBytes: number) {
    this.#limit = limitBytes;
  }

  add(events: readonly Event[]): void {
    for (const event of events) {
      if (this.has(event.revision)) continue;
      const number = event.revision / blockEvents;
      const block = this.#blocks.get(number) ?? { events: new Array(Number(blockEvents)), bytes: 0 };
      const bytes = eventBytes(event);
      block.events[Number(event.revision % blockEvents)] = event;
      block.bytes += bytes;
      this.#bytes += bytes;
      this.#blocks.delete(number);
      this.#blocks.set(number, block);
    }
    for (const [number, { bytes }] of this.#blocks) {
      if (this.#bytes <= this.#limit) break;
      this.#blocks.delete(number);
      this.#bytes -= bytes;
    }
  }

  clear(): void {
    this.#blocks.clear();
    this.#bytes = 0;
  }

  has(revision: bigint): boolean {
    return this.#blocks.get(revision / blockEvents)?.events[Number(revision % blockEvents)] !== undefined;
  }

  /** Stops at the first event that is missing, on reaching `limitBytes`, or after a bounded search. */
  read(after: bigint, filter: EventFilter, limitBytes: number): Excerpt {
    const events: Event[] = [];
    let bytes = 0;
    let revision = after;
    for (let searched = 0; searched < blocksPerRead; searched++) {
      const next = revision + 1n;
      const slots = this.#blocks.get(next / blockEvents)?.events ?? [];
      for (let at = Number(next % blockEvents); bytes < limitBytes; at++) {
        const event = slots[at];
        if (!event) break;
        revision = event.revision;
        if (!filter.matches(event)) continue;
        events.push(event);
        bytes += eventBytes(event);
      }
      if (revision < next) break;
    }
    return { events, bytes, revision };
  }
}
