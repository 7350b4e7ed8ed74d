import { spawn } from "node:child_process";
import type { Writable } from "node:stream";
import { unref } from "../local/run-command.ts";

// It keeps a variable for each group. Its input ends when this process does, even by SIGKILL.
const script = `
while read -r verb id; do
  if [ "$verb" = add ]; then eval "group_$id="; else unset "group_$id"; fi
done
for word in $(set); do
  case $word in group_*) word=\${word%%=*}; kill -s KILL -- "-\${word#group_}";; esac
done`;

const guarded = new Set<number>();
let input: Writable | undefined;

/** Has a process group killed if this process ends first. Returns what calls that off. One shell guards them all. */
export function guardGroup(id: number, onFailure: (error: Error) => void): () => void {
  guarded.add(id);
  if (input) input.write(`add ${id}\n`);
  else startGuard(onFailure);
  return () => {
    guarded.delete(id);
    input?.write(`drop ${id}\n`);
  };
}

function startGuard(onFailure: (error: Error) => void): void {
  const guard = spawn("/bin/sh", ["-c", script], { stdio: ["pipe", "ignore", "ignore"], detached: true, env: {} });
  guard.on("error", onFailure);
  if (guard.pid === undefined) return;
  unref(guard);
  input = guard.stdin.on("error", () => {});
  input.write(Array.from(guarded, (id) => `add ${id}\n`).join(""));
  // Only someone else's signal ends it while this process lives.
  guard.on("exit", () => {
    input = undefined;
    if (guarded.size > 0) startGuard(onFailure);
  });
}
