import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Peer } from "@quorate/api/storage/v1/identity";
import { parsePeers, peersDigest } from "@quorate/policy";
import { OperatorError, random, replaceFile } from "@quorate/runtime";
import type { Logger } from "@quorate/runtime/ports";
import { openDisk } from "@quorate/storage";
import type { DiskPorts } from "../logic/index.ts";
import { createPeersFile } from "../peers-file.ts";

/** The data directory of a stopped node. */
export interface Directory {
  readonly dataDir: string;
  readonly diskWorker: URL;
  /** Takes progress. */
  readonly log: Logger;
}

export async function withDisk<T>(directory: Directory, use: (ports: DiskPorts) => Promise<T>): Promise<T> {
  const disk = await openDisk(directory.dataDir, directory.diskWorker);
  try {
    return await use({ disk, random, log: directory.log });
  } finally {
    await disk.close();
  }
}

export function noNode(dataDir: string, advice: string): OperatorError {
  return new OperatorError(`${dataDir} ${existsSync(dataDir) ? "holds no node's data" : "does not exist"}: ${advice}`);
}

/** The node would apply its own peers.json at the next start, over whatever is done now. */
export async function checkNoOtherPeers(dataDir: string, peers: readonly Peer[]): Promise<void> {
  const file = createPeersFile(dataDir);
  const waiting = await file.read();
  if (waiting === undefined || peersDigest(parsePeers(waiting, file.path)) === peersDigest(peers)) return;
  throw new OperatorError(`${file.path} lists other peers than --peers does: delete it, or pass it as --peers`);
}

/** Leaves the directory as a start with peers.json would have. */
export async function notePeers(dataDir: string, text: string): Promise<void> {
  const file = createPeersFile(dataDir);
  if (existsSync(file.path)) await file.retire();
  else replaceFile(join(dirname(file.path), "peers.info"), text, 0o644);
}
