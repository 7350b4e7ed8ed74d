import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Release } from "./build.ts";

/** Loads released code that its build does not export. `text` is a module that may import what its tests can. */
export async function importReleased({ source }: Release, text: string) {
  const { bundle } = await import(pathToFileURL(join(source, "scripts/bundle.mjs")).href);
  const entry = mkdtempSync(join(source, "test/entry-"));
  // Outside the source, whose SQLite was never compiled.
  const built = mkdtempSync(join(source, "../built-"));
  try {
    writeFileSync(join(entry, "main.ts"), text);
    await bundle({}, built, { entryPoints: { main: join(entry, "main.ts") } });
    return await import(pathToFileURL(join(built, "main.mjs")).href);
  } finally {
    for (const directory of [entry, built]) rmSync(directory, { recursive: true });
  }
}
