import { lstatSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { causeOf, OperatorError, readTextFile } from "@quorate/runtime";
import { syncDirectory } from "@quorate/storage";
import type { PeersFile } from "./logic/ports.ts";

export function createPeersFile(dataDir: string): PeersFile {
  const path = join(dataDir, "raft", "peers.json");
  return {
    path,
    async read() {
      if (exists(path)) return readTextFile(path);
      // Starting as if nothing had been asked would leave the operator waiting for a recovery that never comes.
      const misplaced = join(dataDir, "peers.json");
      if (exists(misplaced)) throw new OperatorError(`${misplaced} is in the wrong place: move it to ${path}`);
      return undefined;
    },
    async retire() {
      try {
        renameSync(path, join(dirname(path), "peers.info"));
        syncDirectory(dirname(path));
      } catch (error) {
        throw new OperatorError(`cannot rename ${path} to peers.info: ${causeOf(error)}`);
      }
    },
  };
}

/** A broken symbolic link counts, so that it is reported and not ignored. */
function exists(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}
