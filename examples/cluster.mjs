// Starts Quorate's services as child processes, so that an example can kill and pause them.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { createClient } from "quorate";

const quorate = fileURLToPath(new URL("quorate.mjs", import.meta.resolve("quorate")));
const children = [];
/** It is deleted at exit. */
export const dir = mkdtempSync(join(tmpdir(), "quorate-example-"));

process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

execFileSync(process.execPath, [quorate, "init", dir]);
const token = readFileSync(join(dir, "admin.token"), "utf8").trim();

/** Makes sure that a child ends with this process. */
export function own(child) {
  children.push(child);
  return child;
}

function serve(role, ...flags) {
  const args = [quorate, "serve", role, "--listen", "127.0.0.1:0", "--credentials", join(dir, role), ...flags];
  const child = own(spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] }));
  return new Promise((resolve, reject) => {
    child.on("exit", () => reject(new Error(`the ${role} did not start`)));
    createInterface({ input: child.stdout }).on("line", (line) => {
      const { msg, address } = JSON.parse(line);
      if (msg === "listening") resolve({ child, address });
    });
  });
}

export const startNode = (name) => serve("node", "--name", name, "--data-dir", join(dir, "data", name));

/** Three voters, n1 to n3, and an authority. `env` is for a worker that is to use them. */
export async function startCluster() {
  const nodes = {};
  for (const name of ["n1", "n2", "n3"]) nodes[name] = await startNode(name);
  const addresses = Object.values(nodes).map(({ address }) => address);
  const url = `http://${(await serve("authority", "--nodes", addresses.join(","))).address}`;
  const { membership, ownership } = createClient({ urls: [url], token });
  await membership.bootstrap({ policy: { targetVoters: 3 } });
  for (const name of ["n2", "n3"]) {
    await membership.addMember({ name, address: nodes[name].address, hold: true });
    await membership.promoteMember({ name });
  }

  async function leader() {
    let status;
    await until(async () => {
      status = await membership.getStatus({});
      return !status.stale;
    });
    return status.leader;
  }

  return { nodes, membership, ownership, leader, env: { ...process.env, QUORATE_URL: url, QUORATE_TOKEN: token } };
}

export async function until(condition) {
  for (const deadline = Date.now() + 60_000; !(await condition()); await sleep(50)) {
    assert(Date.now() < deadline, `timed out waiting for ${condition}`);
  }
}
