import type { Base, Seat } from "./types.ts";

const maxAppendsInFlight = 64;
const maxBytesInFlight = 2 << 20;

/** What a leader knows of one member, in one session of replication. */
export class Progress {
  seat: Seat;
  readonly session: number;
  /** The last index known to be durable there. */
  match = 0;
  next: number;
  /** The leader is looking for the point where the logs agree, and sends no entries meanwhile. */
  probing = false;
  /** The snapshot on offer, while the member needs entries that were compacted. */
  snapshot: Base | undefined;
  /** The newest round that it has acknowledged. */
  round = 0;
  /** When it last answered, or when the session began. */
  heardAt: number;
  answered = false;
  /** When it last reached, in good time, the index that the leader had a moment before. */
  caughtUpAt = Number.NEGATIVE_INFINITY;
  /** It has stored much more than it has applied. As leader, it could answer nobody until it was done. */
  replaying = false;
  #goal: { index: number; setAt: number };
  #inFlight: { through: number; bytes: number }[] = [];
  #bytesInFlight = 0;

  constructor(seat: Seat, session: number, lastIndex: number, now: number) {
    this.seat = seat;
    this.session = session;
    this.next = lastIndex + 1;
    this.heardAt = now;
    this.#goal = { index: lastIndex, setAt: now };
  }

  /** It follows the log, with no need of a probe or a snapshot. */
  get streaming(): boolean {
    return !this.probing && this.snapshot === undefined;
  }

  get hasRoom(): boolean {
    return this.#inFlight.length < maxAppendsInFlight && this.#bytesInFlight < maxBytesInFlight;
  }

  isCaughtUp(now: number, lapMs: number): boolean {
    return this.streaming && now - this.caughtUpAt <= lapMs;
  }

  sent(through: number, bytes: number): void {
    this.next = through + 1;
    this.#inFlight.push({ through, bytes });
    this.#bytesInFlight += bytes;
  }

  accepted(index: number): void {
    this.match = Math.max(this.match, index);
    if (this.match >= this.next - 1) this.probing = false;
    this.next = Math.max(this.next, this.match + 1);
    while (this.#inFlight[0] && this.#inFlight[0].through <= this.match) {
      this.#bytesInFlight -= this.#inFlight.shift()?.bytes ?? 0;
    }
  }

  probeFrom(next: number): void {
    this.next = Math.max(next, this.match + 1);
    this.probing = true;
    this.#inFlight = [];
    this.#bytesInFlight = 0;
  }

  /** Under steady writes nobody ever has the very last entry, so catching up is judged lap by lap. */
  noteLap(lastIndex: number, now: number, lapMs: number): void {
    if (this.match < this.#goal.index || this.replaying) return;
    if (this.match === lastIndex || now - this.#goal.setAt <= lapMs) this.caughtUpAt = now;
    this.#goal = { index: lastIndex, setAt: now };
  }
}
