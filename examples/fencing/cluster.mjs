// Starts Quorate's services as child processes, so that the example can kill and pause them.
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const quorate = fileURLToPath(new URL("quorate.mjs", import.meta.resolve("quorate")));
const dir = mkdtempSync(join(tmpdir(), "quorate-fencing-"));
const children = [];

process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

execFileSync(process.execPath, [quorate, "init", dir]);
export const token = readFileSync(join(dir, "admin.token"), "utf8").trim();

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
export const startAuthority = (addresses) => serve("authority", "--nodes", addresses.join(","));
