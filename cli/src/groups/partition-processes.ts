import { setImmediate as nextTurn } from "node:timers/promises";
import { type ProcessGroup, startProcessGroup } from "../processes/process-group.ts";
import { superviseGroup } from "../processes/supervision.ts";

/** The copies of one command that a worker runs. */
export class PartitionProcesses {
  readonly #running = new Set<ProcessGroup>();
  #lastTurn: Promise<unknown> = Promise.resolve();

  constructor(private readonly command: string[]) {}

  /** Resolves to the exit status, or to nothing if `signal` aborted before the command's turn to start. */
  async run(env: NodeJS.ProcessEnv, signal: AbortSignal, graceMs: () => number): Promise<number | undefined> {
    // Starting a process blocks this one, and hundreds in one turn would hold up the heartbeat.
    this.#lastTurn = this.#lastTurn.then(() => nextTurn());
    await this.#lastTurn;
    if (signal.aborted) return undefined;
    const group = startProcessGroup(this.command, env, "ignore");
    this.#running.add(group);
    return superviseGroup(group, signal, graceMs).finally(() => this.#running.delete(group));
  }

  signal(signal: NodeJS.Signals): void {
    for (const group of this.#running) group.signal(signal);
  }
}
