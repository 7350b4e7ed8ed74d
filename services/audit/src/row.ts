import { hash } from "node:crypto";
import { create } from "@bufbuild/protobuf";
import type { Timestamp } from "@bufbuild/protobuf/wkt";
import { type Record, RecordSchema } from "@quorate/api/v1/audit";

export interface Row {
  id: bigint;
  sequence: bigint;
  generation: bigint;
  time: bigint;
  actor: string;
  command: string;
  target: string;
  result: string;
  term: bigint;
  log_index: bigint;
  old_voters: string;
  new_voters: string;
  trace_id: string;
  span_id: string;
  detail: string;
  previous_hash: string;
  hash: string;
  lost: bigint;
  gap_first: bigint;
  gap_last: bigint;
  seal: string;
}

/** Sequence numbers, both inclusive. */
export interface Gap {
  readonly first: bigint;
  readonly last: bigint;
}

export const sealedColumns = [
  ...["id", "sequence", "generation", "time", "actor", "command", "target", "result", "term", "log_index"],
  ...["old_voters", "new_voters", "trace_id", "span_id", "detail", "previous_hash", "hash"],
  ...["lost", "gap_first", "gap_last"],
] as (keyof Row)[];

export const largestInteger = 2n ** 63n - 1n;
const nanosPerSecond = 1_000_000_000n;

/** A checksum for what the chain does not cover: a row's place, its lost flag, and rows from outside the log. */
export function sealOf(row: Row): string {
  return hash("sha256", JSON.stringify(sealedColumns.map((column) => String(row[column])))).slice(0, 32);
}

/** The nearest value that SQLite can hold. */
export function clamp(value: bigint): bigint {
  if (value > largestInteger) return largestInteger;
  return value < -largestInteger ? -largestInteger : value;
}

export function nanosOf(time: Timestamp | undefined): bigint {
  return time ? clamp(time.seconds * nanosPerSecond + BigInt(time.nanos)) : 0n;
}

export function toRow(record: Record, id: bigint, gap?: Gap): Row {
  const row: Row = {
    id,
    sequence: record.sequence,
    generation: record.generation,
    time: nanosOf(record.time),
    actor: record.actor,
    command: record.command,
    target: record.target,
    result: record.result,
    term: record.term,
    log_index: record.index,
    old_voters: record.oldVoters.join(),
    new_voters: record.newVoters.join(),
    trace_id: record.traceId,
    span_id: record.spanId,
    detail: record.detail,
    previous_hash: record.previousHash,
    hash: record.hash,
    lost: 0n,
    gap_first: gap?.first ?? 0n,
    gap_last: gap?.last ?? 0n,
    seal: "",
  };
  row.seal = sealOf(row);
  return row;
}

export function toRecord(row: Row): Record {
  // A row may have been tampered with, and must still encode.
  const natural = (value: bigint): bigint => (value < 0n ? 0n : value);
  const time = natural(row.time);
  return create(RecordSchema, {
    sequence: natural(row.sequence),
    generation: natural(row.generation),
    time: { seconds: time / nanosPerSecond, nanos: Number(time % nanosPerSecond) },
    actor: row.actor,
    command: row.command,
    target: row.target,
    result: row.result,
    term: natural(row.term),
    index: natural(row.log_index),
    oldVoters: split(row.old_voters),
    newVoters: split(row.new_voters),
    traceId: row.trace_id,
    spanId: row.span_id,
    detail: row.detail,
    previousHash: row.previous_hash,
    hash: row.hash,
    lost: row.lost !== 0n,
  });
}

/** Neither a name nor an address can hold a comma. */
export function split(list: string): string[] {
  return list === "" ? [] : list.split(",");
}
