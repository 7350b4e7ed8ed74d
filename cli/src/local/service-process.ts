import type { ChildProcess } from "node:child_process";
import { EventEmitter } from "node:events";
import { rm } from "node:fs/promises";
import { createInterface } from "node:readline";
import { type SpawnOptions, spawnQuorate } from "./run-command.ts";

export interface ServiceSpec extends SpawnOptions {
  program: string;
  name: string;
  /** Where others reach it. */
  address: string;
  dataDir: string;
  args: string[];
}

export interface Exit {
  status: number | null;
  signal: NodeJS.Signals | null;
}

const keptLines = 5000;
const startMs = 60_000;
const stopMs = 10_000;

/** One `quorate serve` process, which can be ended and started again with the same address and data. */
export class ServiceProcess extends EventEmitter<{ line: [string]; crash: [string]; message: [unknown] }> {
  readonly name: string;
  readonly address: string;
  readonly dataDir: string;
  /** The newest lines of standard output and error, over all its runs. */
  readonly logs: string[] = [];
  /** Settles when the current run has ended. */
  exited: Promise<Exit> = Promise.resolve({ status: null, signal: null });
  #child: ChildProcess | undefined;
  #ending = false;

  /** Changes to `spec.args` and `spec.env` apply from the next start. */
  constructor(readonly spec: ServiceSpec) {
    super();
    this.name = spec.name;
    this.address = spec.address;
    this.dataDir = spec.dataDir;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  get running(): boolean {
    return this.#child !== undefined;
  }

  /** Resolves once it accepts calls. Rejects with its last line if it exits first. */
  async start(extraArgs: string[] = []): Promise<this> {
    if (this.#child) throw new Error(`${this.name} is already running`);
    const child = spawnQuorate(this.spec.program, [...this.spec.args, ...extraArgs], this.spec);
    this.#child = child;
    this.#ending = false;
    child.on("message", (message) => this.emit("message", message));
    const tooSlow = setTimeout(() => child.kill("SIGKILL"), startMs);

    return new Promise((resolve, reject) => {
      let listening = false;
      let last = "it printed nothing";
      for (const input of [child.stdout, child.stderr].filter((stream) => stream !== null)) {
        createInterface({ input }).on("line", (line) => {
          last = line;
          if (this.logs.push(line) > 2 * keptLines) this.logs.splice(0, keptLines);
          this.emit("line", line);
          if (listening || !line.includes('"msg":"listening"')) return;
          listening = true;
          clearTimeout(tooSlow);
          resolve(this);
        });
      }
      child.once("error", reject);
      this.exited = new Promise((ended) => {
        child.once("close", (status, signal) => {
          clearTimeout(tooSlow);
          this.#child = undefined;
          ended({ status, signal });
          if (!listening) reject(new Error(`${this.name} did not start: ${last.replace(/^error: /, "")}`));
          else if (!this.#ending) this.emit("crash", `${this.name} exited (${signal ?? `status ${status}`})`);
        });
      });
    });
  }

  /** SIGTERM, and SIGKILL if that is not enough. */
  async stop(): Promise<Exit> {
    const overdue = setTimeout(() => void this.kill(), stopMs);
    this.resume();
    return this.kill("SIGTERM").finally(() => clearTimeout(overdue));
  }

  kill(signal: NodeJS.Signals = "SIGKILL"): Promise<Exit> {
    this.#ending = true;
    this.#child?.kill(signal);
    return this.exited;
  }

  pause(): void {
    this.#child?.kill("SIGSTOP");
  }

  resume(): void {
    if (process.platform !== "win32") this.#child?.kill("SIGCONT");
  }

  async restart(extraArgs: string[] = []): Promise<this> {
    await this.stop();
    return this.start(extraArgs);
  }

  /** Kills it and deletes its data directory. */
  async wipe(): Promise<void> {
    await this.kill();
    await rm(this.dataDir, { recursive: true, force: true });
  }
}
