import { randomUUID } from "node:crypto";
import { describe, expect, it, onTestFinished } from "vitest";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import { processesWith } from "./processes.ts";
import { untilOutput } from "./support.ts";

const cluster = sharedCluster({ nodes: 1, audit: false });

/**
 * Puts `shell` in the place of /bin/sh, and kills the process at the worst moment: the marked command runs, and its ID
 * has reached nobody.
 */
const dieOnStarting = (mark, shell) => `
  import { ChildProcess } from "node:child_process";
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (options) {
    const result = spawn.call(this, options.file === "/bin/sh" ? { ...options, file: "${shell}" } : options);
    if (options.args.at(-1).includes("${mark}")) process.kill(process.pid, "SIGKILL");
    return result;
  };`;

describe.each([
  ["lease run", []],
  ["group run", ["--partitions", "1"]],
])("%s", (name, flags) => {
  function run(mark, execArgv = []) {
    const script = `trap 'echo signalled' USR1; (trap '' USR1; echo started; sleep 60; :) & wait; wait # ${mark}`;
    const env = { QUORATE_URL: cluster().url, QUORATE_TOKEN: cluster().token };
    const args = [...name.split(" "), randomUUID(), ...flags, "--", "sh", "-c", script];
    const command = cluster().local.run(args, { env, execArgv });
    onTestFinished(() => void command.child.kill("SIGKILL"));
    return command;
  }

  it.each(["/bin/sh", "/bin/bash"])(
    "leaves no process behind if it is killed as it starts one, with %s",
    async (shell) => {
      const mark = randomUUID();
      const { child } = run(mark, [
        "--import",
        `data:text/javascript,${encodeURIComponent(dieOnStarting(mark, shell))}`,
      ]);
      await eventually(() => expect(child.signalCode).toBe("SIGKILL"));
      await eventually(() => expect(processesWith(mark)).toEqual([]));
    },
  );

  it("leaves no process behind if its guard is killed, and later it is too", async () => {
    const mark = randomUUID();
    const command = run(mark);
    await untilOutput(command, "started");
    const guards = () => processesWith("QUORATE_RUN_ID=", command.child.pid);
    const [first] = guards();
    process.kill(first, "SIGKILL");
    await eventually(() => guards().some((id) => id !== first));
    // Its command gets the signal only once the turn that told the new guard is over.
    command.child.kill("SIGUSR1");
    await untilOutput(command, "signalled");
    command.child.kill("SIGKILL");
    await eventually(() => expect(processesWith(mark)).toEqual([]));
  });
});
