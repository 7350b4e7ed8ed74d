import { readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import type { Random } from "../sim/world/random.ts";

const pageBytes = 4096;
const walHeaderBytes = 32;
const frameHeaderBytes = 24;

/** Where a page starts. A write-ahead log has a header before each. */
function drawPage(path: string, size: number, random: Random): number {
  const [first, stride] = path.endsWith("-wal")
    ? [walHeaderBytes + frameHeaderBytes, pageBytes + frameHeaderBytes]
    : [0, pageBytes];
  return Math.min(first + stride * Math.floor(random.between(0, (size - first) / stride)), size - 1);
}

/** Each changes a file that is not empty, and says how. */
export const harms: Record<string, (path: string, random: Random) => string> = {
  "flipped bits"(path, random) {
    const bytes = readFileSync(path);
    const places = Array.from({ length: random.pick([1, 1, 1, 4]) }, () => {
      // A page's header says which rows there are, and no checksum covers it.
      const inHeader = drawPage(path, bytes.length, random) + random.integer(0, 15);
      const at = random.chance(0.5) ? Math.min(inHeader, bytes.length - 1) : random.integer(0, bytes.length - 1);
      bytes[at] ^= 1 << random.integer(0, 7);
      return at;
    });
    writeFileSync(path, bytes);
    return `at ${places}`;
  },
  "a cut tail"(path, random) {
    const { length } = readFileSync(path);
    const left = length - Math.round(random.scale(1, length));
    truncateSync(path, left);
    return `${left} of ${length} bytes left`;
  },
  "a zeroed page"(path, random) {
    const bytes = readFileSync(path);
    const at = Math.max(0, drawPage(path, bytes.length, random));
    writeFileSync(path, bytes.fill(0, at, Math.min(at + pageBytes, bytes.length)));
    return `at ${at}`;
  },
  "a missing file"(path) {
    rmSync(path);
    return "";
  },
};
