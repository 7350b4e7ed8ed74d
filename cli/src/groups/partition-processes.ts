import { setImmediate as nextTurn } from "node:timers/promises";
import { type ProcessGroup, startProcessGroup } from "../processes/process-group.ts";
import { superviseGroup } from "../processes/supervision.ts";
import { type Line, saveLines } from "./checkpoint-lines.ts";

export interface PartitionRun {
  readonly env: NodeJS.ProcessEnv;
  readonly signal: AbortSignal;
  graceMs(): number;
  /** Is given the lines that the command writes to descriptor 3. */
  save(line: Line): Promise<void>;
}

/** Only a process that has left its group can keep the pipe open for longer. */
const pipeClosesMs = 1000;

/** The copies of one command that a worker runs. */
export class PartitionProcesses {
  readonly #running = new Set<ProcessGroup>();
  #lastTurn: Promise<unknown> = Promise.resolve();

  constructor(private readonly command: string[]) {}

  /** Resolves to the exit status, or to nothing if `signal` aborted before the command's turn to start. */
  async run({ env, signal, graceMs, save }: PartitionRun): Promise<number | undefined> {
    // Starting a process blocks this one, and hundreds in one turn would hold up the heartbeat.
    this.#lastTurn = this.#lastTurn.then(() => nextTurn());
    await this.#lastTurn;
    if (signal.aborted) return undefined;
    const group = startProcessGroup(this.command, env, ["ignore", "inherit", "inherit", "pipe"]);
    this.#running.add(group);
    const saved = group.pipe && saveLines(group.pipe, save);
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
