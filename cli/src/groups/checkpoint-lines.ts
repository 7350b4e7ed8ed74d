import type { Readable } from "node:stream";
import { limits } from "@quorate/state";
import { nextSequence } from "./save-order.ts";

export interface Line {
  readonly checkpoint: Uint8Array;
  /** From when it was read, so that a line which waits cannot undo a later `group save`. */
  readonly sequence: bigint;
}

export interface LineSink {
  save(line: Line): Promise<void>;
  /** Such a line is left out, and overtakes none. */
  onTooLong(): void;
}

/**
 * Saves each whole line of `input` as a checkpoint, skipping those that a newer one overtakes while a save is under
 * way. Resolves once the input has closed and the last line has its answer. `save` must not reject.
 */
export async function saveLines(input: Readable, { save, onTooLong }: LineSink): Promise<void> {
  let partial = "";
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

  // Latin-1 keeps every byte as one character.
  input.setEncoding("latin1").on("data", (chunk: string) => {
    const lines = (partial + chunk).split("\n");
    // One byte over the limit is enough to have the line refused, rather than stored cut short.
    partial = (lines.pop() ?? "").slice(0, limits.recordValueBytes + 1);
    const fitting = lines.filter(({ length }) => length <= limits.recordValueBytes);
    if (fitting.length < lines.length) onTooLong();
    const last = fitting.at(-1);
    if (last === undefined) return;
    newest = { checkpoint: Buffer.from(last, "latin1"), sequence: nextSequence() };
    saving ??= saveNewest();
  });
  await new Promise((closed) => input.on("error", () => {}).on("close", closed));
  await saving;
}
