import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { type Record, RecordSchema } from "@quorate/api/v1/audit";
import type { State } from "./state.ts";

export function digest(text: string): string {
  return bytesToHex(sha256(utf8ToBytes(text)));
}

/** Stored chains depend on this encoding: a JSON array of these fields, with integers as strings. */
export function hashRecord(record: Record): string {
  return digest(
    JSON.stringify([
      record.previousHash,
      String(record.generation),
      String(record.sequence),
      String(record.time?.seconds ?? 0),
      String(record.time?.nanos ?? 0),
      record.actor,
      record.command,
      record.target,
      record.result,
      record.detail,
      String(record.term),
      String(record.index),
      record.oldVoters,
      record.newVoters,
      record.traceId,
      record.spanId,
    ]),
  );
}

export function appendRecord(state: State, fields: MessageInitShape<typeof RecordSchema>): void {
  const head = state.records.newest;
  const record = create(RecordSchema, fields);
  record.generation = state.generation;
  record.sequence = (head?.sequence ?? 0n) + 1n;
  record.previousHash = head?.hash ?? "";
  record.hash = hashRecord(record);
  state.records.push(record);
}

/** They start later than asked if the older ones are no longer kept. */
export function recordsAfter({ records }: State, sequence: bigint, count: number): Record[] {
  const oldest = records.at(0)?.sequence ?? 1n;
  return records.slice(Math.max(0, Number(sequence + 1n - oldest)), count);
}

/** What the records of a replacement say of the incoming member. A search for that member looks for these. */
export function replacementDetails(name: string): { admitted: string; adopted: string; swapped: string } {
  return {
    admitted: `admitted ${name} as a held learner`,
    adopted: `adopted ${name} as a held learner`,
    swapped: `swapped for ${name}`,
  };
}

/** How the changes in the record of an apply begin, if they concern this member. A search looks for these too. */
export function applyDetails(name: string): { [Verb in "add" | "promote" | "demote" | "update" | "remove"]: string } {
  return {
    add: `add ${name} as a`,
    promote: `promote ${name}`,
    demote: `demote ${name}`,
    update: `update ${name}:`,
    remove: `remove ${name}`,
  };
}
