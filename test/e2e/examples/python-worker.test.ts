import { fork, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { Inbox } from "../../../examples/counting/inbox.mjs";
import { eventually, testCluster } from "../harness/vitest.ts";
import { python, pythonEnvironment } from "../testing/python.ts";
import { exampleProject, killAfterTest } from "./support.ts";

test("a Python worker generated from the protos shares a group with Node workers", async ({ skip }) => {
  const cluster = await testCluster({ nodes: 1, audit: false });
  const options = { env: await pythonEnvironment(cluster, skip), cwd: exampleProject() };
  const inbox = new Inbox(join(options.cwd, "inbox"), 256);
  const saves = [];

  function startNode(name) {
    const child = killAfterTest(fork("counting/worker.mjs", [name, inbox.path], { ...options, execArgv: [] }));
    child.on("message", (save) => save.failure || saves.push([name, save]));
  }

  function startPython() {
    const stdio = ["ignore", "pipe", "pipe"];
    const child = killAfterTest(spawn(python, ["python/worker.py", "py", inbox.path], { ...options, stdio }));
    createInterface({ input: child.stdout }).on("line", (line) => saves.push(["py", JSON.parse(line)]));
    const stderr = child.stderr.toArray();
    return {
      child,
      ended: once(child, "close").then(async ([status]) => ({ status, stderr: (await stderr).join("") })),
    };
  }

  /** Waits for an even share among just these, and then for them to count new items in every partition. */
  async function settle(...names) {
    const read = () => cluster.client.ownership.getGroup({ group: "numbers" });
    await eventually(async () => {
      const { workers } = await read();
      expect(workers.map(({ name }) => name)).toEqual(names);
      for (const { owned } of workers) expect(Math.abs(owned - 256 / names.length)).toBeLessThan(1);
    });
    inbox.append();
    await eventually(async () =>
      inbox.verify((await read()).partitions.map((each) => JSON.parse(Buffer.from(each.checkpoint)))),
    );
  }

  startNode("a");
  await settle("a");
  const first = startPython();
  await settle("a", "py");
  startNode("b");
  await settle("a", "b", "py");

  first.child.kill("SIGSTOP");
  await settle("a", "b");
  first.child.kill("SIGCONT");
  await settle("a", "b", "py");

  const namesake = startPython();
  expect(await first.ended).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/joining again.*ALREADY_EXISTS/s),
  });
  await settle("a", "b", "py");
  namesake.child.kill("SIGTERM");
  expect(await namesake.ended).toMatchObject({ status: 0 });
  await settle("a", "b");

  for (const [name, save] of saves) inbox.accepted(name, save);
  expect(new Set(saves.map(([name]) => name))).toEqual(new Set(["a", "b", "py"]));
});
