import type { Outgoing } from "@quorate/raft";

/** Tells the leader, in acknowledgements, whether this node has stored much more than it has applied. */
export class ReplayReport {
  readonly #isReplaying: () => boolean;
  /** The newest acceptance, if it said so. */
  #marked: Outgoing | undefined;

  constructor(isReplaying: () => boolean) {
    this.#isReplaying = isReplaying;
  }

  mark(outgoing: Outgoing): Outgoing {
    const { to, message } = outgoing;
    if (message.kind !== "ack") return outgoing;
    this.#marked = message.accepted && this.#isReplaying() ? outgoing : undefined;
    return this.#marked ? { to, message: { ...message, replaying: true } } : outgoing;
  }

  /** Once the replay is over, the same acceptance unmarked, so that a promotion need not wait for a heartbeat. */
  takeCorrection(): Outgoing | undefined {
    const marked = this.#marked;
    if (!marked || this.#isReplaying()) return undefined;
    this.#marked = undefined;
    return marked;
  }

  /** An acceptance speaks for one disk in one generation. */
  forget(): void {
    this.#marked = undefined;
  }
}
