import { execFile } from "node:child_process";
import { bundlePath, type Cluster } from "../harness/index.ts";

/** Runs the CLI as admin with bytes on standard input, and keeps its output as bytes. */
export function piped(
  cluster: Cluster,
  input: string | Uint8Array,
  ...args: string[]
): Promise<{ status: number | null; stdout: Buffer; stderr: string }> {
  const env = { ...process.env, QUORATE_URL: cluster.url, QUORATE_TOKEN: cluster.token };
  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      [bundlePath(), ...args],
      { env, encoding: "buffer" },
      (_, stdout, stderr) => resolve({ status: child.exitCode, stdout, stderr: stderr.toString() }),
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}
