import type { Readable } from "node:stream";
import { limits } from "@quorate/state";
import { nextSequence } from "./save-order.ts";

const newline = 0x0a;

export interface Line {
  readonly checkpoint: Uint8Array;
  /** From when it was read, so that a line which waits cannot undo a later `group save`. */
  readonly sequence: bigint;
}

/**
 * Saves each whole line of `input` as a checkpoint, skipping those that a newer one overtakes while a save is under
 * way. Resolves once the input has closed and the last line has its answer. `save` must not reject.
 */
export async function saveLines(input: Readable, save: (line: Line) => Promise<void>): Promise<void> {
  let partial: Buffer = Buffer.alloc(0);
  let newest: Line | undefined;
  let saving: Promise<void> | undefined;

  async function saveNewest(): Promise<void> {
    while (newest) {
      const line = newest;
      newest = undefined;
      await save(line);
    }
    saving = undefined;
  }

  // One byte over the limit is enough to have the line refused, rather than stored cut short.
  const bounded = (line: Buffer): Buffer => line.subarray(0, limits.recordValueBytes + 1);

  input.on("data", (chunk: Buffer) => {
    const bytes = Buffer.concat([partial, chunk]);
    const end = bytes.lastIndexOf(newline);
    partial = bounded(bytes.subarray(end + 1));
    if (end < 0) return;
    const lines = bytes.subarray(0, end);
    newest = { checkpoint: bounded(lines.subarray(lines.lastIndexOf(newline) + 1)), sequence: nextSequence() };
    saving ??= saveNewest();
  });
  await new Promise((closed) => input.on("error", () => {}).on("close", closed));
  await saving;
}
