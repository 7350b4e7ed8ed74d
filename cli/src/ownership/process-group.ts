import { spawn } from "node:child_process";
import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { CliError } from "../shared/index.ts";

export interface ProcessGroup {
  /** The command's exit status as a shell reports it. Rejects if the command could not start. */
  readonly status: Promise<number>;
  signal(signal: NodeJS.Signals): void;
  /** Sends SIGTERM to the whole group, and SIGKILL to what remains after `graceMs`. */
  stop(graceMs: number): Promise<void>;
}

/** Starts a command, with no shell, as the leader of a new process group. */
export function startProcessGroup([file = "", ...args]: string[], env: NodeJS.ProcessEnv): ProcessGroup {
  const child = spawn(file, args, { env, stdio: "inherit", detached: true });
  const status = new Promise<number>((resolve, reject) => {
    child.on("exit", (code, signal) => resolve(signal ? 128 + constants.signals[signal] : (code ?? 1)));
    child.on("error", ({ code }: NodeJS.ErrnoException) => {
      const missing = code === "ENOENT";
      reject(new CliError(`cannot run ${file}: ${missing ? "no such command" : code}`, missing ? 127 : 126));
    });
  });
  const { pid } = child;
  if (pid === undefined) return { status, signal() {}, async stop() {} };

  // If this process is killed outright, the guard's input ends without a line, and it takes the group down.
  const guard = spawn("/bin/sh", ["-c", 'read -r line || kill -s KILL -- "-$0"', String(pid)], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  guard.stdin.on("error", () => {});

  /** Returns whether anything is left in the group. */
  const signal = (name: NodeJS.Signals | 0): boolean => {
    try {
      return process.kill(-pid, name);
    } catch {
      return false;
    }
  };

  return {
    status,
    signal,
    async stop(graceMs) {
      const deadline = performance.now() + graceMs;
      let alive = signal("SIGTERM");
      while (alive && performance.now() < deadline) {
        await sleep(Math.min(20, deadline - performance.now()));
        alive = signal(0);
      }
      if (alive) signal("SIGKILL");
      guard.stdin.end("\n");
    },
  };
}
