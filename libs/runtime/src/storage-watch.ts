import { readdir, stat, statfs } from "node:fs/promises";
import { join } from "node:path";
import { finding, shellWord } from "@quorate/state/findings";
import { formatBytes } from "@quorate/state/sizes";
import type { Runtime } from "./runtime.ts";

const mebibyte = 2 ** 20;

/** Reports the size of a data directory's databases, and the room that is left for them. */
export function watchStorage({ meter, vitals }: Pick<Runtime, "meter" | "vitals">, directory: string): void {
  meter
    .createObservableGauge("quorate_database_bytes", { description: "The size of the databases and their journals" })
    .addCallback(async (gauge) => gauge.observe(await databaseBytes(directory)));
  meter
    .createObservableGauge("quorate_disk_free_bytes", { description: "Room left on the data directory's disk" })
    .addCallback(async (gauge) => gauge.observe(await freeBytes(directory)));
  vitals.add(async () => {
    const [used, free] = await Promise.all([databaseBytes(directory), freeBytes(directory)]);
    // A snapshot or a recovery writes the state a second time.
    if (free >= used + 256 * mebibyte) return [];
    const message = `its disk has ${formatBytes(free)} free, beside ${formatBytes(used)} of data, and it stops once a write fails`;
    return [finding("disk", message, `df -h ${shellWord(directory)}`, free < 64 * mebibyte)];
  });
}

async function freeBytes(directory: string): Promise<number> {
  const { bavail, bsize } = await statfs(directory);
  return bavail * bsize;
}

async function databaseBytes(directory: string): Promise<number> {
  const names = (await readdir(directory)).filter((name) => /\.db(-wal)?$/.test(name));
  // A journal comes and goes.
  const sizes = await Promise.all(names.map((name) => stat(join(directory, name)).catch(() => ({ size: 0 }))));
  return sizes.reduce((sum, { size }) => sum + size, 0);
}
