import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/** The digest of every file under a directory, to show that nothing changed. */
export function fingerprint(directory: string): Record<string, string> {
  const names = readdirSync(directory, { recursive: true, encoding: "utf8" }).sort();
  const digest = (path: string): string =>
    statSync(path).isFile() ? createHash("sha256").update(readFileSync(path)).digest("hex") : "directory";
  return Object.fromEntries(names.map((name) => [name, digest(join(directory, name))]));
}
