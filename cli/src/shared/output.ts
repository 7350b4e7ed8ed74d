import { once } from "node:events";
import {
  type DescMessage,
  type JsonObject,
  type Message,
  type MessageShape,
  toJson,
  toJsonString,
} from "@bufbuild/protobuf";

// Control characters, line separators and the marks that reorder text.
const unprintable = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Makes text safe for a terminal: it stays on one line and can start no escape sequence. */
export function clean(text: string): string {
  return text.replace(unprintable, escaped);
}

/** Prints lines on standard output. Each is cleaned, so give several lines as several arguments. */
export function print(...lines: string[]): void {
  process.stdout.write(lines.map((line) => `${clean(line)}\n`).join(""));
}

/** Prints a line on standard error. */
export function progress(line: string): void {
  process.stderr.write(`${clean(line)}\n`);
}

/** A stream awaits this after each message, so that a slow reader holds it up rather than fill this process's memory. */
export async function outputDrained(): Promise<void> {
  if (process.stdout.writableNeedDrain) await once(process.stdout, "drain");
}

export type Cell = string | number | bigint;

/** Lays out aligned columns, one string a line. An empty cell shows as `-`; an empty header is left out. */
export function table(header: string[], rows: Cell[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => clean(String(cell)) || "-"));
  if (header.length > 0) cells.unshift(header);
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const pad = (row: string[]): string[] => row.map((cell, column) => cell.padEnd(widths[column] ?? 0));
  return cells.map((row) => pad(row).join("  ").trimEnd());
}

export function printTable(header: string[], rows: Cell[][]): void {
  const lines = table(header, rows);
  if (lines.length > 0) process.stdout.write(`${lines.join("\n")}\n`);
}

/** Prints a response in protobuf's JSON mapping, default values included. */
export function printJson<Desc extends DescMessage>(schema: Desc, message: MessageShape<Desc>): void {
  const json = JSON.stringify(toJsonByRow(schema, message), null, 2);
  // Cleaning writes JSON's own escapes, so the values are unchanged.
  process.stdout.write(`${json.split("\n").map(clean).join("\n")}\n`);
}

/**
 * Protobuf builds base64 a character at a time, in strings that take some thirty times their length until they are
 * read. So each row of a list is turned to text before the next is begun.
 */
function toJsonByRow(schema: DescMessage, message: Message): JsonObject {
  const options = { alwaysEmitImplicit: true };
  const lists = schema.fields.filter((field) => field.fieldKind === "list" && field.listKind === "message");
  const emptied = Object.fromEntries(lists.map(({ localName }) => [localName, []]));
  const json = toJson(schema, { ...message, ...emptied }, options) as JsonObject;
  for (const field of lists) {
    const rows = Reflect.get(message, field.localName) as Message[];
    json[field.jsonName] = rows.map((row) => JSON.parse(toJsonString(field.message, row, options)));
  }
  return json;
}

/** Like `printJson`, on one line, for streams. */
export function printJsonLine<Desc extends DescMessage>(schema: Desc, message: MessageShape<Desc>): void {
  print(toJsonString(schema, message, { alwaysEmitImplicit: true }));
}

/** The inverse of `parseDuration`, in the largest unit that loses nothing. */
export function formatDuration(ms: number): string {
  if (ms === 0) return "0s";
  if (ms % 3_600_000 === 0) return `${ms / 3_600_000}h`;
  if (ms % 60_000 === 0) return `${ms / 60_000}m`;
  return ms < 1000 ? `${ms}ms` : `${ms / 1000}s`;
}
