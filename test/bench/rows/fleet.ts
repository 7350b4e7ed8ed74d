import { once } from "node:events";
import type { Client, GroupFailure, HeldPartition } from "@quorate/client";
import { eventually } from "../../e2e/harness/index.ts";

export const ttl = 10_000;

interface Worker {
  readonly leave: AbortController;
  readonly running: Set<number>;
}

/** The workers of one group, in this process, so that one clock sees every handler start and stop. */
export class Fleet {
  /** How many handlers have been told to stop. */
  stops = 0;
  /** How often a worker has had to join again. */
  rejoins = 0;
  readonly #workers = new Map<string, Worker>();
  readonly #runs: Promise<unknown>[] = [];
  readonly #busy = new Set<number>();
  #lastStart = 0;
  #failure: unknown;

  constructor(
    readonly group: string,
    readonly partitions: number,
  ) {}

  join(member: string, client: Client): void {
    const worker = { leave: new AbortController(), running: new Set<number>() };
    const onError = (_: unknown, { partition }: GroupFailure): void => {
      if (partition === undefined) this.rejoins++;
    };
    const options = { partitions: this.partitions, ttl, member, signal: worker.leave.signal, onError };
    this.#workers.set(member, worker);
    const run = client.group(this.group, options).run((held) => this.#work(worker, held));
    this.#runs.push(run.catch((error) => (this.#failure ??= error)));
  }

  leave(member: string): void {
    this.#workers.get(member)?.leave.abort();
    this.#workers.delete(member);
  }

  /** Waits until every partition runs and the shares are even, and resolves to the time at which that came about. */
  async settled(): Promise<number> {
    const isEven = (): boolean => {
      const counts = Array.from(this.#workers.values(), ({ running }) => running.size);
      const total = counts.reduce((sum, count) => sum + count);
      return total === this.partitions && Math.max(...counts) - Math.min(...counts) <= 1;
    };
    await eventually(() => this.#failure !== undefined || isEven(), { what: "even shares", timeoutMs: 120_000 });
    if (this.#failure !== undefined) throw this.#failure;
    return this.#lastStart;
  }

  async close(): Promise<void> {
    for (const member of this.#workers.keys()) this.leave(member);
    await Promise.all(this.#runs);
  }

  /** It does no work, and saves a last checkpoint as a real one would. */
  async #work({ running }: Worker, { partition, signal, save }: HeldPartition): Promise<void> {
    if (this.#busy.has(partition)) this.#failure ??= new Error(`partition ${partition} has two owners`);
    this.#busy.add(partition);
    running.add(partition);
    this.#lastStart = performance.now();
    await once(signal, "abort");
    this.stops++;
    running.delete(partition);
    this.#busy.delete(partition);
    await save("the last checkpoint");
  }
}
