import { setImmediate as nextTurn } from "node:timers/promises";
import { type ProcessGroup, startProcessGroup } from "../processes/process-group.ts";
import { superviseGroup } from "../processes/supervision.ts";
import { type LineSink, saveLines } from "./checkpoint-lines.ts";

export interface PartitionRun {
  readonly env: NodeJS.ProcessEnv;
  readonly signal: AbortSignal;
  graceMs(): number;
  /** Is given the lines that the command writes to descriptor 3. */
  readonly lines: LineSink;
}

/** Only a process that has left its group can keep the pipe open for longer. */
const pipeClosesMs = 1000;

/** The copies of one command that a worker runs. */
export class PartitionProcesses {
  readonly #running = new Set<ProcessGroup>();
  #lastStart: Promise<unknown> = Promise.resolve();

  constructor(private readonly command: string[]) {}

  /** Resolves to the exit status, or rejects if `signal` aborts before the command's turn to start. */
  async run({ env, signal, graceMs, lines }: PartitionRun): Promise<number> {
    // Starting a process blocks this one, and hundreds in one turn would hold up the heartbeat.
    const starting = this.#lastStart
      .then(() => nextTurn())
      .then(() => startProcessGroup(this.command, env, ["ignore", "inherit", "inherit", "pipe"], signal));
    this.#lastStart = starting.catch(() => {});
    const group = await starting;
    this.#running.add(group);
    const saved = group.pipe && saveLines(group.pipe, lines);
    try {
      return await superviseGroup(group, signal, graceMs);
    } finally {
      this.#running.delete(group);
      const overdue = setTimeout(() => group.pipe?.destroy(), pipeClosesMs);
      await saved;
      clearTimeout(overdue);
    }
  }

  signal(signal: NodeJS.Signals): void {
    for (const group of this.#running) group.signal(signal);
  }
}
