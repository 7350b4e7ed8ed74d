import { type FileHandle, open, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Peer } from "@quorate/api/storage/v1/identity";
import { causeOf, OperatorError, readTextFile } from "@quorate/runtime";
import { syncDirectory } from "@quorate/storage";
import { type Backup, readBackup, readPeers, restoreBackup } from "../logic/index.ts";
import { checkNoOtherPeers, type Directory, notePeers, withDisk } from "./directory.ts";

export interface RestoreOptions extends Directory {
  readonly name: string;
  /** The path of a peers file. */
  readonly peers: string;
  readonly minEpoch?: bigint | undefined;
}

/** The file is replaced only once the whole backup is durable and has passed its checksum. `nameOf` can name it by its contents. */
export async function saveBackup(
  path: string,
  pieces: AsyncIterable<Uint8Array>,
  nameOf: (backup: Backup) => string = () => path,
): Promise<Backup> {
  const existing = await stat(path).catch(() => undefined);
  if (existing?.isDirectory())
    throw new OperatorError(`cannot write ${path}: it is not a plain file. For a directory, give --keep or --every`);
  if (existing && !existing.isFile()) throw new OperatorError(`cannot write ${path}: it is not a plain file`);
  const partial = `${path}.partial`;
  try {
    await writeFile(partial, pieces, { mode: 0o600, flush: true });
    const backup = await withBytes(partial, (bytes) => readBackup(bytes, "the backup that arrived"));
    await rename(partial, nameOf(backup));
    syncDirectory(dirname(path));
    return backup;
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    throw (error as NodeJS.ErrnoException).syscall
      ? new OperatorError(`cannot write ${path}: ${causeOf(error)}`)
      : error;
  }
}

/** Reads the file to its end, and the peers file too if both that and a name are given. */
export function checkBackup(path: string, { peers, name }: Partial<RestoreOptions>): Promise<Backup> {
  if (peers !== undefined && name !== undefined) readPeers(readTextFile(peers), peers, name);
  return withBytes(path, (bytes) => readBackup(bytes, path));
}

export function restoreNode(path: string, options: RestoreOptions): Promise<Backup & { peers: Peer[] }> {
  const { dataDir, name, minEpoch, log } = options;
  const text = readTextFile(options.peers);
  const peers = readPeers(text, options.peers, name);
  return withDisk(options, async (ports) => {
    await checkNoOtherPeers(dataDir, peers);
    // A first pass, so that a damaged file leaves the directory as it was.
    await withBytes(path, (bytes) => readBackup(bytes, path));
    log.info({}, "the backup is intact");
    const order = { name, peers, minEpoch, path, wallMs: Date.now() };
    const backup = await withBytes(path, (bytes) => restoreBackup(ports, { ...order, bytes }));
    await notePeers(dataDir, text);
    return { ...backup, peers };
  });
}

async function withBytes<T>(path: string, use: (bytes: AsyncIterable<Uint8Array>) => Promise<T>): Promise<T> {
  const file: FileHandle = await open(path).catch((error: unknown) => {
    throw new OperatorError(`cannot read ${path}: ${causeOf(error)}`);
  });
  try {
    if (!(await file.stat()).isFile()) throw new OperatorError(`cannot read ${path}: it is not a plain file`);
    return await use(file.createReadStream({ highWaterMark: 1024 * 1024 }));
  } finally {
    await file.close();
  }
}
