import { setTimeout as delay } from "node:timers/promises";

/** How long a stopping node waits for its last messages to leave. */
const flushMs = 300;

/** Ends quietly when the stream breaks. An error in the loop that reads it is not caught. */
export async function* untilBroken<Message>(stream: AsyncIterable<Message>): AsyncGenerator<Message> {
  try {
    yield* stream;
  } catch {
    // To a node, a broken stream and a finished one are the same.
  }
}

/** The open streams, so that a node can send what they have queued before it cuts them off. */
export class OpenStreams {
  readonly #finishers = new Set<() => void>();
  #drained: (() => void) | undefined;

  /** `finish` asks the stream to end after what is queued. Call the function returned once it has. */
  add(finish: () => void): () => void {
    this.#finishers.add(finish);
    return () => {
      this.#finishers.delete(finish);
      if (this.#finishers.size === 0) this.#drained?.();
    };
  }

  async flush(): Promise<void> {
    if (this.#finishers.size === 0) return;
    const drained = new Promise<void>((resolve) => {
      this.#drained = resolve;
    });
    for (const finish of this.#finishers) finish();
    await Promise.race([drained, delay(flushMs)]);
  }
}
