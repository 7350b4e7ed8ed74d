import { closeSync, constants, openSync, readFileSync, writeSync } from "node:fs";
import { crc32 } from "node:zlib";

const countBytes = 6;

/**
 * A file that says how many commits a database has synced. SQLite takes a damaged frame for the end of its write-ahead
 * log, so only something outside can tell that commits are gone. It is written after each and never synced itself: it
 * can be behind the database, missing or torn, none of which proves anything, but it is never ahead of an intact one.
 */
export class CommitCounter {
  readonly #path: string;
  #descriptor: number | undefined;

  /** Whoever deletes `node.db*` to put a copy in its place deletes this too. */
  constructor(databasePath: string) {
    this.#path = `${databasePath}-commits`;
  }

  read(): number {
    try {
      const bytes = readFileSync(this.#path);
      const count = bytes.readUIntBE(0, countBytes);
      return bytes.equals(encode(count)) ? count : 0;
    } catch {
      return 0;
    }
  }

  write(count: number): void {
    this.#descriptor ??= openSync(this.#path, constants.O_WRONLY | constants.O_CREAT, 0o644);
    writeSync(this.#descriptor, encode(count), 0, undefined, 0);
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}

function encode(count: number): Buffer {
  const bytes = Buffer.alloc(countBytes + 4);
  bytes.writeUIntBE(count, 0, countBytes);
  bytes.writeUInt32BE(crc32(bytes.subarray(0, countBytes)), countBytes);
  return bytes;
}
