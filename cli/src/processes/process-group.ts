import { type StdioOptions, spawn } from "node:child_process";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { causeOf } from "@quorate/runtime/operator-error";
import { CliError } from "../shared/index.ts";
import { guardRun } from "./orphan-guard.ts";

export interface ProcessGroup {
  /** The command's exit status as a shell reports it. Rejects with a `StartError` if the command could not start. */
  readonly status: Promise<number>;
  /** What it writes to descriptor 3, if that is a pipe. */
  readonly pipe: Readable | undefined;
  signal(signal: NodeJS.Signals): void;
  /** Sends SIGTERM to the whole group, and SIGKILL to what remains after `graceMs`. */
  stop(graceMs: number): Promise<void>;
}

export class StartError extends CliError {
  /** The machine is short of something, so the same command may start later. */
  readonly passing: boolean;

  constructor(file: string, error: NodeJS.ErrnoException) {
    const { code = "" } = error;
    super(
      `cannot run ${file}: ${code === "ENOENT" ? "no such command" : causeOf(error)}`,
      code === "ENOENT" ? 127 : 126,
    );
    this.passing = ["EAGAIN", "EMFILE", "ENFILE", "ENOMEM", "ETXTBSY"].includes(code);
  }
}

/**
 * Starts a command, with no shell, as the leader of a new process group that does not outlive this process.
 * Rejects with the reason of `unwanted` if that aborts first.
 */
export async function startProcessGroup(
  [file = "", ...args]: string[],
  env: NodeJS.ProcessEnv,
  stdio: StdioOptions,
  unwanted: AbortSignal,
): Promise<ProcessGroup> {
  const guarded = await guardRun().catch((error: Error) => {
    throw new StartError("/bin/sh", error);
  });
  if (unwanted.aborted) {
    guarded.ended();
    throw unwanted.reason;
  }

  let pid: number | undefined;
  let pipe: Readable | undefined;
  const status = new Promise<number>((resolve, reject) => {
    const fail = (error: Error): void => reject(new StartError(file, error));
    // Node throws some failures to start, and emits the others.
    try {
      const child = spawn(file, args, { env: { ...env, ...guarded.env }, stdio, detached: true }).on("error", fail);
      child.on("exit", (code, signal) => resolve(signal ? 128 + constants.signals[signal] : (code ?? 1)));
      pid = child.pid;
      pipe = child.stdio?.[3] as Readable | undefined;
      if (pid !== undefined) guarded.started(pid);
    } catch (error) {
      fail(error as Error);
    }
  });

  /** Returns whether anything is left in the group. */
  const signal = (name: NodeJS.Signals | 0): boolean => {
    try {
      return pid !== undefined && process.kill(-pid, name);
    } catch {
      return false;
    }
  };

  return {
    status,
    pipe,
    signal,
    async stop(graceMs) {
      const deadline = performance.now() + graceMs;
      let alive = signal("SIGTERM");
      while (alive && performance.now() < deadline) {
        await sleep(Math.min(20, deadline - performance.now()));
        alive = signal(0);
      }
      if (alive) signal("SIGKILL");
      guarded.ended();
    },
  };
}
