import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";

const bundledPackages = new Set();

/** esbuild's `build`, which also notes each package whose code it took. */
export async function buildNoting(options) {
  const result = await build({ ...options, metafile: true });
  for (const input of Object.keys(result.metafile.inputs)) {
    const [directory] = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input) ?? [];
    if (directory) bundledPackages.add(join(options.absWorkingDir, directory));
  }
  return result;
}

/** Writes the licence and notice files of every package that was noted, as their licences ask of a copy. */
export async function writeNotices(outdir) {
  const sections = new Set(await Promise.all([...bundledPackages].map(noticeOf)));
  const text = ["These packages are bundled into Quorate.\n", ...[...sections].sort()].join(`\n${"=".repeat(80)}\n`);
  await writeFile(join(outdir, "THIRD-PARTY-NOTICES.txt"), text);
}

async function noticeOf(directory) {
  const { name, version, license } = JSON.parse(await readFile(join(directory, "package.json"), "utf8"));
  const files = (await readdir(directory)).filter((file) => /^(licen[cs]e|notice|copying)\b/i.test(file));
  const texts = await Promise.all(files.map((file) => readFile(join(directory, file), "utf8")));
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be bundled`);
  const terms = texts.length > 0 ? texts : ["It ships no licence file. The text is at https://spdx.org/licenses/\n"];
  return [`${name} ${version}, under ${license ?? "these terms"}\n`, ...terms].join("\n");
}
