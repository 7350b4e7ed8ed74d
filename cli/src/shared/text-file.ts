import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { CliError } from "./errors.ts";

const limit = 1024 * 1024;

/** Reads a small file as editors and shells save it: UTF-8 or UTF-16, with or without a byte order mark. */
export async function readTextFile(path: string, what: string): Promise<string> {
  const bytes = await buffer(createReadStream(path, { end: limit })).catch((error: Error) => {
    throw new CliError(`cannot read the ${what} ${path}: ${error.message}`);
  });
  if (bytes.length > limit) throw new CliError(`the ${what} ${path} is over the limit of 1 MiB`);
  const mark = bytes.subarray(0, 2).toString("hex");
  return new TextDecoder({ fffe: "utf-16le", feff: "utf-16be" }[mark] ?? "utf-8").decode(bytes);
}
