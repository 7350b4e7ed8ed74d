import { randomUUID } from "node:crypto";
import { chownSync, closeSync, openSync, readSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { causeOf, OperatorError } from "./operator-error.ts";

export const maxTextFileBytes = 1024 * 1024;

/** Reads a file that a person may have saved: UTF-8, or UTF-16 with a byte order mark. Lines end in "\n". */
export function readTextFile(path: string): string {
  return decodeTextFile(readAtMost(path, maxTextFileBytes + 1), path);
}

/** `readTextFile`, for bytes that have been read already. */
export function decodeTextFile(bytes: Buffer, path: string): string {
  if (bytes.length > maxTextFileBytes) throw new OperatorError(`${path} is larger than the limit of 1 MiB`);
  const text = decode(bytes);
  if (text === undefined || text.includes("\0")) throw new OperatorError(`${path} is not UTF-8 text: save it as UTF-8`);
  return text.replace(/\r\n?/g, "\n");
}

/** Replaces a file in one step, so that a reader or a crash finds the old contents or the new. */
export function replaceFile(path: string, text: string, mode: number): void {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    writeFileSync(draft, text, { mode, flush: true });
    // A file that root replaces must stay readable to the service that owns it.
    const old = statSync(path, { throwIfNoEntry: false });
    if (old && process.getuid?.() === 0) chownSync(draft, old.uid, old.gid);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw new OperatorError(`cannot write ${path}: ${causeOf(error)}`);
  }
}

function readAtMost(path: string, limit: number): Buffer {
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    const buffer = Buffer.allocUnsafe(limit);
    let length = 0;
    for (let read = 1; read > 0 && length < limit; length += read) {
      read = readSync(file, buffer, length, limit - length, null);
    }
    return buffer.subarray(0, length);
  } catch (error) {
    const isDirectory = (error as NodeJS.ErrnoException).code === "EISDIR";
    throw new OperatorError(`cannot read ${path}: ${isDirectory ? "it is a directory" : causeOf(error)}`);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function decode(bytes: Buffer): string | undefined {
  const mark = bytes.toString("hex", 0, 2);
  const encoding = mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
