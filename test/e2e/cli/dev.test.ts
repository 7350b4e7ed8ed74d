import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { eventually, quorate, repositoryRoot } from "../harness/index.ts";
import { devPort, startDev, stillListening } from "./support.ts";

const shell = (script, env = {}) => promisify(execFile)("sh", ["-ec", script], { env: { ...process.env, ...env } });
const json = async (env, ...args) => JSON.parse((await quorate([...args, "--json"], { env })).stdout);

function scratch() {
  const dir = mkdtempSync(join(tmpdir(), "quorate-test-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

it("forms its cluster by joining and automatic promotion, and starts again from its directory", async () => {
  const [dir, port] = [scratch(), await devPort()];
  const first = await startDev("--dir", dir, "--port", port);
  await eventually(async () => {
    const { records } = await json(first.env, "audit", "list", "--result", "committed");
    expect(records.map(({ command }) => command).sort()).toEqual(["bootstrap", "join", "join", "promote", "promote"]);
    expect(records.at(-1)).toMatchObject({ actor: "system:autopilot", newVoters: ["n1", "n2", "n3"] });
  });
  const { ownership } = await json(first.env, "key", "assign", "kept", "n2");
  first.command.child.kill("SIGINT");
  expect(await first.command).toMatchObject({ status: 0, stderr: "" });
  expect(await stillListening(first.stdout)).toEqual([]);

  expect((await quorate(["dev", "--dir", dir, "--port", String(Number(port) + 20)])).stderr).toContain(
    `--port ${port}`,
  );
  const second = await startDev("--dir", dir);
  expect(second.env).toEqual(first.env);
  expect(await json(second.env, "key", "get", "kept")).toEqual({ ownership });
});

it("names a port in use or a directory of other files, in one line", async () => {
  const [dir, port] = [scratch(), await devPort()];
  const occupant = createServer().listen(Number(port), "127.0.0.1");
  onTestFinished(() => void occupant.close());
  await once(occupant, "listening");
  expect(await quorate(["dev", "--nodes", "1", "--port", port])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(
      new RegExp(`^error: authority did not start: cannot listen on 127.0.0.1:${port}.*\n$`),
    ),
  });
  writeFileSync(join(dir, "notes.txt"), "");
  expect(await quorate(["dev", "--dir", dir, "--port", port])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("notes.txt"),
  });
});

it.for(["curl", "grpcurl"])(
  "lets %s read the status and add a learner, as the README shows",
  async (tool, { skip }) => {
    const missing = await shell(`command -v ${tool}`).then(
      () => false,
      () => true,
    );
    skip(missing && !process.env.CI, `${tool} is not on PATH`);
    const readme = readFileSync(join(repositoryRoot, "README.md"), "utf8");
    const section = readme.split(/^#+ /m).find((each) => each.startsWith("Call it from anything"));
    const commands = section
      .replaceAll("\\\n", "")
      .split("\n")
      .filter((line) => line.startsWith(`${tool} `));
    expect(commands).toHaveLength(2);

    const port = await devPort();
    const { env } = await startDev("--nodes", "1", "--port", port);
    const moved = (line) => line.replace(/:74(\d\d)\b/g, (_, offset) => `:${Number(port) + Number(offset)}`);
    const run = async (line) => JSON.parse((await shell(moved(line), env)).stdout);
    expect(await run(commands[0])).toMatchObject({ leader: "n1", members: [{ role: "ROLE_VOTER" }] });
    expect(await run(commands[1])).toMatchObject({ receipt: { outcome: "OUTCOME_COMMITTED" } });
    expect((await run(commands[0])).members.map(({ role }) => role)).toEqual(["ROLE_VOTER", "ROLE_LEARNER"]);
  },
);
