import { randomUUID } from "node:crypto";
import { expect, it, onTestFinished } from "vitest";
import { bundlePath, eventually, sharedCluster } from "../harness/vitest.ts";
import { processesWith } from "./processes.ts";
import { untilOutput } from "./support.ts";

const cluster = sharedCluster({ nodes: 1, audit: false });
const cli = (line: string) => cluster().cli(...line.split(" "));
const idle = "while :; do sleep 1 & wait; done";

/** A worker whose command is a shell script, in which `save` is `quorate group save`. */
function worker(flags: string, script: string) {
  const save = `save() { "${process.execPath}" "${bundlePath()}" group save "$@"; }`;
  const command = cluster().cli("group", "run", ...flags.split(" "), "--", "sh", "-c", `${save}; ${script}`);
  onTestFinished(() => void command.child.kill("SIGKILL"));
  return command;
}

async function untilLines(command, count: number): Promise<string[]> {
  const lines = () => command.output.stdout.split("\n").slice(0, -1);
  await eventually(() => expect(lines()).toHaveLength(count));
  return lines().sort();
}

it("hands partitions over with the checkpoints that they save as they stop", async () => {
  const script = (name: string) =>
    `trap 'save "${name}$QUORATE_PARTITION"; exit' TERM; echo "$QUORATE_PARTITION \${QUORATE_CHECKPOINT-none}"; ${idle}`;
  const start = (name: string) => worker(`moving --partitions 2 --member ${name} --ttl 1m`, script(name));
  const a = start("a");
  expect(await untilLines(a, 2)).toEqual(["0 none", "1 none"]);
  const b = start("b");
  await untilLines(b, 1);

  expect(await cli("group drain moving a")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^a is drained/),
  });
  const { workers } = await cluster().client.ownership.getGroup({ group: "moving" });
  expect(workers.map(({ owned }) => owned)).toEqual([0, 2]);
  expect(await untilLines(b, 2)).toEqual(["0 a0", "1 a1"]);

  const [shown, refused, disagreeing] = await Promise.all([
    cli("group show moving --partitions"),
    cli("group delete moving"),
    worker("moving --partitions 1", "echo ran"),
  ]);
  expect(shown.stdout).toMatch(/\na +drained +0 .*\nb +active +2 .*\n0 +b +\d+ +- +a0\n1 +b +\d+ +- +a1\n$/s);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("still has workers") });
  expect(disagreeing).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("has 2 partitions") });

  for (const each of [a, b]) each.child.kill("SIGTERM");
  expect(await Promise.all([a, b])).toMatchObject([{ status: 0 }, { status: 0 }]);
  expect((await cli("group show moving 1 --raw")).stdout).toBe("b1");
  expect((await cli("group delete moving")).stdout).toMatch(/\nmoving +2 +0 +0\n$/);
});

it("saves the last line that each of many commands writes to descriptor 3 as it stops", async () => {
  const script = `trap 'echo "last $QUORATE_PARTITION" >&3; exit' TERM; echo first >&3; echo; sleep 60 & wait`;
  const command = worker("lines --partitions 60 --ttl 1m", script);
  await untilLines(command, 60);
  command.child.kill("SIGTERM");
  expect(await command).toMatchObject({ status: 0, stderr: "" });
  const { partitions } = await cluster().client.ownership.getGroup({ group: "lines" });
  expect(partitions.map(({ checkpoint }) => String(Buffer.from(checkpoint)))).toEqual(
    partitions.map((_, at) => `last ${at}`),
  );
});

it("says that a line over the limit was not saved, and keeps the checkpoint before it", async () => {
  const command = worker("long --partitions 1", `printf 'short\\n%020000d\\n' 0 | cat >&3; ${idle}`);
  await eventually(() => expect(command.output.stderr).toContain("was not saved: its line is over the limit"));
  await eventually(async () => expect((await cli("group show long 0 --raw")).stdout).toBe("short"));
});

it("keeps a worker drained that was frozen, and lost its place before it heard", async () => {
  const { ownership } = cluster().client;
  const workers = async () => (await ownership.getGroup({ group: "frozen" })).workers;
  const command = worker("frozen --partitions 1 --member a --ttl 1m", `echo started; ${idle}`);
  await untilLines(command, 1);
  const [{ presence }] = await workers();
  command.child.kill("SIGSTOP");
  // Its pending read of the assignment is answered with this change, so the drain does not reach its socket.
  await ownership.growGroup({ group: "frozen", partitions: 2 });
  await cli("group drain frozen a --no-wait");
  await ownership.closePresence({ presence });
  command.child.kill("SIGCONT");
  await eventually(async () => expect(await workers()).toHaveLength(1));
  expect(await workers()).toMatchObject([{ name: "a", draining: true, assigned: 0 }]);
});

it("runs a command that failed again from what it saved, even if that is no text", async () => {
  const script = `
    [ -n "$QUORATE_CHECKPOINT_BASE64" ] || { printf '\\377\\000' | save -; exit 3; }
    echo "\${QUORATE_CHECKPOINT-unset} $QUORATE_CHECKPOINT_BASE64"; ${idle}`;
  const command = worker("failing --partitions 1", script);
  expect(await untilOutput(command, "\n")).toBe("unset /wA=\n");
  expect(command.output.stderr).toContain("partition 0: the command exited with status 3");
});

it("starts the partitions that a group grows by, and lists them over several pages", async () => {
  const command = worker("growing --partitions 1", `echo "$QUORATE_PARTITION of $QUORATE_PARTITIONS"; ${idle}`);
  await untilLines(command, 1);
  await cli("group grow growing 2");
  expect(await untilLines(command, 2)).toEqual(["0 of 1", "1 of 2"]);
  command.child.kill("SIGINT");
  await command;
  await cluster().client.ownership.growGroup({ group: "growing", partitions: 2500 });
  const [shown, listed] = await Promise.all([cluster().json("group", "show", "growing"), cli("group list grow")]);
  expect(shown.json.partitions.map(({ number }) => number)).toEqual([...Array(2500).keys()]);
  expect(listed.stdout).toMatch(/WORKERS\ngrowing +2500 +0 +0\n$/);
});

it("leaves the group and exits 127 if there is no such command", async () => {
  const result = await cli("group run missing --partitions 4 -- no-such-command");
  expect(result).toMatchObject({ status: 127, stderr: "error: cannot run no-such-command: no such command\n" });
  expect((await cluster().client.ownership.getGroup({ group: "missing" })).workers).toEqual([]);
});

it("forwards SIGUSR1, and takes every process down with it if it is killed", async () => {
  const mark = randomUUID();
  const script = `trap '' TERM; trap 'echo signalled' USR1; (trap '' USR1; echo started; ${idle}) & ${idle} # ${mark}`;
  const command = worker("killed --partitions 3", script);
  await untilLines(command, 3);
  command.child.kill("SIGUSR1");
  await untilLines(command, 6);
  expect(processesWith(mark).length).toBeGreaterThan(6);
  command.child.kill("SIGKILL");
  await eventually(() => expect(processesWith(mark)).toEqual([]));
});

it("when cut off, kills a command that ignores SIGTERM before its partition passes on, and then joins again", async () => {
  const address = await cluster().ports.take();
  const authority = await cluster()
    .local.defineAuthority("own", address, [cluster().process("n1").address])
    .start();
  const command = worker(`cut --partitions 1 --ttl 2s --url http://${address}`, `trap '' TERM; echo $$; ${idle}`);
  const pid = Number(await untilLines(command, 1));
  authority.pause();
  await eventually(async () => (await cluster().client.ownership.getGroup({ group: "cut" })).group.owned === 0);
  expect(() => process.kill(pid, 0)).toThrow("ESRCH");
  authority.resume();
  await untilLines(command, 2);
});

it("gives a command no grace once the worker wakes from a pause in which its partition passed on", async () => {
  const script = `trap 'sleep 0.4; echo "still working"' TERM; echo started; ${idle}`;
  const command = worker("paused --partitions 1 --ttl 2s --grace 800ms", script);
  await untilLines(command, 1);
  command.child.kill("SIGSTOP");
  await eventually(async () => (await cluster().client.ownership.getGroup({ group: "paused" })).group.owned === 0);
  command.child.kill("SIGCONT");
  expect(await untilLines(command, 2)).toEqual(["started", "started"]);
});
