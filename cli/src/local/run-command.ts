import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import type { Writable } from "node:stream";

export interface SpawnOptions {
  /** Added to this process's environment, less its QUORATE_* variables. Undefined removes a variable. */
  env?: Record<string, string | undefined> | undefined;
  /** Flags for Node itself. */
  execArgv?: string[] | undefined;
  cwd?: string | undefined;
  /** A pipe that it keeps open for as long as it lives. */
  holds?: Writable | undefined;
  /** It does not keep this process running. */
  background?: boolean | undefined;
}

export interface CommandResult {
  /** Null if a signal ended it. */
  status: number | null;
  stdout: string;
  stderr: string;
}

export interface RunningCommand extends Promise<CommandResult> {
  readonly child: ChildProcess;
  /** What it has printed so far. */
  readonly output: Omit<CommandResult, "status">;
}

const running = new Set<ChildProcess>();

// A paused child cannot notice that its parent has gone.
function killRunning(): void {
  for (const child of running) child.kill("SIGKILL");
}

/** Lets this process exit while the child runs. */
export function unref(child: ChildProcess): void {
  for (const handle of [child, child.channel, ...(child.stdio as (Socket | null)[])]) handle?.unref();
}

/** Starts `quorate ARGS` as a process that does not outlive this one. */
export function spawnQuorate(program: string, args: string[], options: SpawnOptions): ChildProcess {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("QUORATE_"));
  const child = spawn(process.execPath, [...(options.execArgv ?? []), program, ...args], {
    cwd: options.cwd,
    env: { ...Object.fromEntries(inherited), ...options.env, QUORATE_EXIT_WITH_PARENT: "1" },
    stdio: ["ignore", "pipe", "pipe", "ipc", ...(options.holds ? [options.holds] : [])],
  });
  if (options.background) unref(child);
  if (running.size === 0) process.on("exit", killRunning);
  running.add(child);
  child.once("close", () => {
    running.delete(child);
    if (running.size === 0) process.off("exit", killRunning);
  });
  return child;
}

/** Runs `quorate ARGS` to its end. */
export function runCommand(program: string, args: string[], options: SpawnOptions = {}): RunningCommand {
  const child = spawnQuorate(program, args, options);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name]?.setEncoding("utf8").on("data", (text: string) => {
      output[name] += text;
    });
  }
  const result = new Promise<CommandResult>((resolve, reject) => {
    child.once("error", reject).once("close", (status) => resolve({ status, ...output }));
  });
  return Object.assign(result, { child, output });
}
