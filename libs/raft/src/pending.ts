import type { Log } from "./log.ts";
import type { Message } from "./messages.ts";
import type { Base, HardState, MemberId, Write } from "./types.ts";

/** A request goes to a seat's address. A reply has no address: it goes back the way the request came. */
export interface Outgoing {
  readonly to: MemberId & { readonly address?: string };
  readonly message: Message;
}

/** Behind a hung disk, every heartbeat and read leaves an answer waiting. Any message may be lost. */
const maxHeld = 2048;

interface WriteInFlight {
  readonly startedAt: number;
  /** The last index that it makes durable. Truncation lowers it. */
  through: number;
  /** Absent if the write only saves the commit index, for which no message waits. */
  readonly held: Outgoing[] | undefined;
}

/**
 * What has yet to be sent or written. One write is in flight at a time, so whatever arrives
 * meanwhile shares the next one.
 */
export class PendingEffects {
  #ready: Outgoing[] = [];
  /** Messages that wait for the next write. */
  #held: Outgoing[] = [];
  #dirty = false;
  #restore: Base | undefined;
  #firstUnwritten: number;
  #durableIndex: number;
  #savedCommit: number;
  #inFlight: WriteInFlight | undefined;
  #lastWriteAt = Number.NEGATIVE_INFINITY;

  constructor(durableIndex: number, savedCommit: number) {
    this.#durableIndex = durableIndex;
    this.#firstUnwritten = durableIndex + 1;
    this.#savedCommit = savedCommit;
  }

  get durableIndex(): number {
    return this.#durableIndex;
  }

  /** When the write in flight began. */
  get writingSince(): number | undefined {
    return this.#inFlight?.startedAt;
  }

  send(outgoing: Outgoing): void {
    this.#ready.push(outgoing);
  }

  /** Sends once everything changed so far is durable. */
  sendWhenDurable(outgoing: Outgoing): void {
    const queue = this.#dirty ? this.#held : (this.#inFlight?.held ?? this.#ready);
    if (queue === this.#ready || queue.length < maxHeld) queue.push(outgoing);
  }

  changed(): void {
    this.#dirty = true;
  }

  /** The entries from this index on are new, whatever was written there before. */
  replacedFrom(index: number): void {
    this.#dirty = true;
    this.#firstUnwritten = Math.min(this.#firstUnwritten, index);
    this.#durableIndex = Math.min(this.#durableIndex, index - 1);
    if (this.#inFlight) this.#inFlight.through = Math.min(this.#inFlight.through, index - 1);
  }

  restored(base: Base): void {
    this.replacedFrom(1);
    this.#restore = base;
    this.#firstUnwritten = base.index + 1;
  }

  takeMessages(): Outgoing[] {
    const ready = this.#ready;
    this.#ready = [];
    return ready;
  }

  /** The commit index alone is saved only after `quietMs` without a write, to keep out of their way. */
  takeWrite(log: Log, hardState: HardState, now: number, quietMs: number): Write | undefined {
    if (this.#inFlight) return undefined;
    const commitDue = hardState.commit > this.#savedCommit && now - this.#lastWriteAt >= quietMs;
    if (!this.#dirty && !commitDue) return undefined;
    const write = { hardState, restore: this.#restore, entries: log.slice(this.#firstUnwritten, log.lastIndex) };
    this.#inFlight = { startedAt: now, through: log.lastIndex, held: this.#dirty ? this.#held : undefined };
    this.#held = [];
    this.#dirty = false;
    this.#restore = undefined;
    this.#firstUnwritten = log.lastIndex + 1;
    this.#savedCommit = hardState.commit;
    this.#lastWriteAt = now;
    return write;
  }

  written(): void {
    if (!this.#inFlight) return;
    this.#durableIndex = this.#inFlight.through;
    for (const outgoing of this.#inFlight.held ?? []) this.#ready.push(outgoing);
    this.#inFlight = undefined;
  }
}
