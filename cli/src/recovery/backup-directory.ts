import { mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { saveBackup } from "@quorate/node";
import type { Backup } from "@quorate/node/logic";
import { causeOf, OperatorError } from "@quorate/runtime/operator-error";

interface Entry {
  readonly name: string;
  readonly timeMs: number;
  /** Undefined for one that was never finished. */
  readonly cluster: string | undefined;
}

const abandonedMs = 24 * 3_600_000;

/** Backups named by their time and their cluster. No other file in the directory is touched. */
export class BackupDirectory {
  readonly #path: string;
  readonly #keep: number;

  constructor(path: string, keep = Number.POSITIVE_INFINITY) {
    this.#path = path;
    this.#keep = keep;
  }

  /** When the newest was begun, by its name. */
  async newestMs(): Promise<number | undefined> {
    return (await this.#list()).find(({ cluster }) => cluster)?.timeMs;
  }

  /** Old ones go only once this one has been read back whole. */
  async add(pieces: AsyncIterable<Uint8Array>): Promise<{ backup: Backup; file: string; dropped: string[] }> {
    const before = await this.#list();
    // First, since a process that is killed at each attempt would fill the disk. The newest may be another's, in progress.
    const unfinished = before.filter(({ cluster }) => !cluster);
    await this.#drop(unfinished.filter(({ timeMs }, place) => place > 0 || Date.now() - timeMs > abandonedMs));
    const stem = join(this.#path, `quorate-${new Date().toISOString().replace(/[-:]/g, "")}`);
    const clusterOf = ({ snapshot }: Backup): string => snapshot.clusterId.slice(0, 8);
    const fileOf = (backup: Backup): string => `${stem}-${clusterOf(backup)}.backup`;
    const backup = await saveBackup(stem, pieces, fileOf);
    // An empty cluster that has taken the place of a lost one must not push out that one's backups.
    const old = before.filter(({ cluster }) => cluster === clusterOf(backup)).slice(this.#keep - 1);
    return { backup, file: fileOf(backup), dropped: await this.#drop(old) };
  }

  async #drop(entries: readonly Entry[]): Promise<string[]> {
    const paths = entries.map(({ name }) => join(this.#path, name));
    await Promise.all(paths.map((path) => rm(path, { force: true })));
    return paths;
  }

  /** The newest first. */
  async #list(): Promise<Entry[]> {
    const names = await mkdir(this.#path, { recursive: true, mode: 0o700 })
      .then(() => readdir(this.#path))
      .catch((error: unknown) => {
        throw new OperatorError(`cannot keep backups in ${this.#path}: ${causeOf(error)}`);
      });
    const entries = names.flatMap((name) => {
      const [, time, cluster] = /^quorate-(\d{8}T\d{6}\.\d{3}Z)(?:-([0-9a-f]{8})\.backup|\.partial)$/.exec(name) ?? [];
      return time ? { name, cluster, timeMs: Date.parse(time.replace(/(....)(..)(.....)(..)/, "$1-$2-$3:$4:")) } : [];
    });
    return entries.sort((a, b) => b.timeMs - a.timeMs);
  }
}
