import { Code, ConnectError } from "@connectrpc/connect";
import { sleep } from "@quorate/runtime/conditions";
import type { Clock } from "@quorate/runtime/ports";
import type { Sink } from "./sink-version.ts";

const askEveryMs = 500;
/** There are two so that a pause of this process is not taken for the sink's. */
const patienceMs = { first: 2000, second: 1000 };

/** A sink that is cut off looks like one with no new records. So while any stream follows it, this keeps asking. */
export class SinkMonitor {
  readonly #sink: Sink;
  readonly #clock: Clock;
  readonly #streams = new Set<AbortController>();
  #asking = false;

  constructor(sink: Sink, clock: Clock) {
    this.#sink = sink;
    this.#clock = clock;
  }

  /** Aborts the stream if the sink stops answering. Its owner must abort it otherwise. */
  guard(stream: AbortController): void {
    this.#streams.add(stream);
    stream.signal.addEventListener("abort", () => this.#streams.delete(stream));
    if (!this.#asking) void this.#keepAsking();
  }

  async #keepAsking(): Promise<void> {
    this.#asking = true;
    while (this.#streams.size > 0) {
      const answered = (await this.#answers(patienceMs.first)) || (await this.#answers(patienceMs.second));
      if (answered) await sleep(this.#clock, askEveryMs);
      else for (const stream of this.#streams) stream.abort();
    }
    this.#asking = false;
  }

  /** A sink of cluster version 1 lacks the call, and saying so is an answer too. */
  #answers(timeoutMs: number): Promise<boolean> {
    return this.#sink.describe({}, { timeoutMs }).then(
      () => true,
      (error: unknown) => ConnectError.from(error).code === Code.Unimplemented,
    );
  }
}
