import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { Writable } from "node:stream";
import { unref } from "../local/run-command.ts";

export interface GuardedRun {
  /** For the command's environment. Until `started`, the guard has only this to find it by. */
  readonly env: NodeJS.ProcessEnv;
  started(group: number): void;
  ended(): void;
}

// Its input ends when this process does, even by SIGKILL.
// It keeps a variable for each run. Under bash `set` lists this script too, so no word of it may match such a name.
// A command runs before its ID is known here, so one that was still starting is looked for by its environment.
// That reads as empty in the middle of an exec, hence the repeats.
const script = `
while read -r run group; do
  if [ "$group" = ended ]; then unset "run_$run"; else eval "run_$run=$group"; fi
done
for word in $(set); do
  case $word in run_[0-9a-f]*) name=\${word%%=*};; *) continue;; esac
  eval "group=\\$$name"
  if [ "$group" = starting ]; then marks="$marks -e QUORATE_RUN_ID=\${name#run_}"; else kill -s KILL -- "-$group"; fi
done
for pause in \${marks:+0 0.1 1}; do
  sleep $pause
  for id in $(grep -l $marks /proc/[0-9]*/environ | cut -d / -f 3); do kill -s KILL -- "-$id" "$id"; done
done`;

const runs = new Map<string, number | "starting">();
let input: Writable | undefined;

/**
 * Has a command's process group killed if this process ends first. One shell guards them all.
 * Start the command only once this resolves: the guard then knows of it, whenever this process dies.
 */
export async function guardRun(): Promise<GuardedRun> {
  const id = randomUUID().replaceAll("-", "");
  const guard = input ?? (await startGuard());
  runs.set(id, "starting");
  await new Promise((written) => guard.write(`${id} starting\n`, written));
  return {
    env: { QUORATE_RUN_ID: id },
    started(group) {
      runs.set(id, group);
      input?.write(`${id} ${group}\n`);
    },
    ended() {
      runs.delete(id);
      input?.write(`${id} ended\n`);
    },
  };
}

async function startGuard(): Promise<Writable> {
  // `set` lists PWD too, so the directory's name must not be the user's.
  const options = { cwd: "/", env: {}, detached: true };
  const guard = spawn("/bin/sh", ["-c", script], { ...options, stdio: ["pipe", "ignore", "ignore"] });
  if (guard.pid === undefined) throw (await once(guard, "error"))[0];
  unref(guard);
  input = guard.stdin.on("error", () => {});
  input.write(Array.from(runs, ([id, group]) => `${id} ${group}\n`).join(""));
  // Only someone else's signal ends it while this process lives.
  guard.on("exit", () => {
    input = undefined;
    replaceGuard();
  });
  return input;
}

function replaceGuard(): void {
  if (!input && runs.size > 0) startGuard().catch(() => setTimeout(replaceGuard, 100).unref());
}
