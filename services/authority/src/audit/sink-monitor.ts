import { Code, ConnectError } from "@connectrpc/connect";
import type { DescribeResponse } from "@quorate/api/internal/v1/audit";
import type { SinkStatus } from "@quorate/api/v1/audit";
import { Conditions } from "@quorate/runtime/conditions";
import type { Clock } from "@quorate/runtime/ports";
import type { ChainHead } from "../logic/ports.ts";
import { recordsBehind, type SinkObservation, sinkStatusOf } from "./sink-status.ts";
import type { Sink } from "./sink-version.ts";

const askEveryMs = 500;
/** There are two so that a pause of this process is not taken for the sink's. */
const patienceMs = { first: 2000, second: 1000 };
/** The longest that a caller waits for news of a sink that was silent. */
const silentWaitMs = 250;

/**
 * Keeps asking the sink how far it has got. A sink that is cut off looks like one with no new records, and one that has
 * stopped can no longer say where.
 */
export class SinkMonitor {
  readonly #sink: Sink;
  readonly #clock: Clock;
  readonly #reportsWaiting: () => number;
  readonly #conditions: Conditions;
  readonly #closing = new AbortController();
  readonly #streams = new Set<AbortController>();
  #seen: SinkObservation = { answering: true, overdue: false };
  /** The last that a quorum confirmed. */
  #head: ChainHead | undefined;

  constructor(sink: Sink, clock: Clock, reportsWaiting: () => number) {
    this.#sink = sink;
    this.#clock = clock;
    this.#reportsWaiting = reportsWaiting;
    this.#conditions = new Conditions(clock);
    void this.#keepAsking();
  }

  /** Asks the sink anew if `waitMs` allows, and otherwise goes by its last answer. */
  async status(head: ChainHead | undefined, waitMs: number): Promise<SinkStatus> {
    this.#head = head;
    if (waitMs > 0) {
      let asked = false;
      void this.#ask().then(() => {
        asked = true;
        this.#conditions.check();
      });
      const ms = this.#seen.answering ? waitMs : Math.min(waitMs, silentWaitMs);
      await this.#conditions.until(() => asked, this.#clock.now() + ms);
    }
    return sinkStatusOf(this.#seen, head, this.#reportsWaiting());
  }

  /** Takes note of what the sink said, after it had waited for `head`. */
  heard(description: DescribeResponse | undefined, head: ChainHead | undefined): SinkStatus {
    const overdue = head !== undefined && description !== undefined && recordsBehind(head, description) > 0n;
    this.#seen = { answering: true, description, overdue };
    return sinkStatusOf(this.#seen, head, this.#reportsWaiting());
  }

  /** The status to give a caller whom the sink did not answer. */
  unanswered(head: ChainHead | undefined): SinkStatus {
    return sinkStatusOf({ ...this.#seen, answering: false }, head, this.#reportsWaiting());
  }

  /** Aborts the stream if the sink stops answering. Its owner must abort it otherwise. */
  guard(stream: AbortController): void {
    this.#streams.add(stream);
    stream.signal.addEventListener("abort", () => this.#streams.delete(stream));
  }

  close(): void {
    this.#closing.abort();
    this.#conditions.check();
  }

  async #keepAsking(): Promise<void> {
    const closed = (): boolean => this.#closing.signal.aborted;
    while (!closed()) {
      await this.#ask();
      await this.#conditions.until(closed, this.#clock.now() + askEveryMs);
    }
  }

  /** Only streams that were there throughout are ended: a newer one may have found the sink back. */
  async #ask(): Promise<void> {
    const [before, streams] = [this.#seen, [...this.#streams]];
    if ((await this.#answers(patienceMs.first)) || (await this.#answers(patienceMs.second))) return;
    if (this.#seen === before) this.#seen = { ...before, answering: false };
    for (const stream of streams) stream.abort();
  }

  /** A sink of cluster version 1 lacks the call, and saying so is an answer too. */
  async #answers(timeoutMs: number): Promise<boolean> {
    if (this.#closing.signal.aborted) return false;
    const head = this.#head;
    try {
      this.heard(await this.#sink.describe({ head }, { timeoutMs }), head);
    } catch (error) {
      if (ConnectError.from(error).code !== Code.Unimplemented) return false;
      this.heard(undefined, head);
    }
    return true;
  }
}
