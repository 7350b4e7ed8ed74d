export interface SendQueueOptions<T> {
  /** The most weight that may be queued. */
  readonly limit: number;
  /** The most weight in one batch, unless a single item is heavier. */
  readonly batchLimit?: number;
  /** By default each item weighs 1. */
  readonly weigh?: (item: T) => number;
}

/** Feeds a stream: whatever is pushed in one turn of the event loop, or while the stream is busy, is one batch. */
export class SendQueue<T> {
  readonly #limit: number;
  readonly #batchLimit: number;
  readonly #weigh: (item: T) => number;
  readonly #items: { readonly item: T; readonly weight: number }[] = [];
  #weight = 0;
  #closed = false;
  #wake: (() => void) | undefined;

  constructor({ limit, batchLimit = limit, weigh = () => 1 }: SendQueueOptions<T>) {
    this.#limit = limit;
    this.#batchLimit = batchLimit;
    this.#weigh = weigh;
  }

  /** False, with the item dropped, if the queue is closed or has reached its limit. */
  push(item: T): boolean {
    if (this.#closed || this.#weight >= this.#limit) return false;
    const weight = this.#weigh(item);
    this.#items.push({ item, weight });
    this.#weight += weight;
    this.#wakeReader();
    return true;
  }

  /** Ends the batches after what is already queued. The owner must call it when the stream breaks. */
  close(): void {
    this.#closed = true;
    this.#wakeReader();
  }

  /** The stream's messages, each made from one batch. There can be only one reader. */
  async *messages<M>(toMessage: (batch: T[]) => M): AsyncGenerator<M> {
    while (this.#items.length > 0 || !this.#closed) {
      if (this.#items.length > 0) yield toMessage(this.#takeBatch());
      else {
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      }
    }
  }

  #takeBatch(): T[] {
    const batch: T[] = [];
    let total = 0;
    for (const { item, weight } of this.#items) {
      if (batch.length > 0 && total + weight > this.#batchLimit) break;
      batch.push(item);
      total += weight;
    }
    this.#items.splice(0, batch.length);
    this.#weight -= total;
    return batch;
  }

  #wakeReader(): void {
    if (this.#wake) setImmediate(this.#wake);
    this.#wake = undefined;
  }
}
