import { createReadStream } from "node:fs";
import { causeOf } from "@quorate/runtime/operator-error";
import { formatBytes } from "@quorate/state/sizes";
import { CliError } from "./errors.ts";

/** What to call a file in a message. */
export function inputName(path: string): string {
  return path === "-" ? "standard input" : path;
}

/** Reads a file, or standard input for `-`. It stops at the limit, since a pipe or a device may never end. */
export async function readInput(path: string, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      chunks.push(chunk);
      length += chunk.length;
      if (length > maxBytes) break;
    }
  } catch (error) {
    throw new CliError(`cannot read ${inputName(path)}: ${causeOf(error)}`);
  }
  if (length <= maxBytes) return Buffer.concat(chunks);
  const message = `${inputName(path)} is larger than the limit of ${formatBytes(maxBytes)}`;
  throw new CliError(message, undefined, "LIMIT_EXCEEDED");
}
