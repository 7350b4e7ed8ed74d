import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { PageSchema } from "@quorate/api/storage/v1/snapshot";
import { findUnknown } from "./known-fields.ts";
import { addHead, freezeRows, headOf, type Slice, sections } from "./sections.ts";
import type { State } from "./state.ts";
import { newestClusterVersion } from "./versions.ts";

/** Only a chunk of one row is larger, and no row comes near the limit of a message between services. */
export const maxChunkBytes = 1024 * 1024;

/**
 * The state as it is now, as the chunks of a snapshot. This call is quick; each chunk is encoded
 * when it is asked for, and entries that apply in between do not show in it.
 */
export function toPages(state: State, rows: number): Iterable<Uint8Array> {
  const head = headOf(state);
  const slices = freezeRows(state, rows);
  return (function* pages(): Generator<Uint8Array> {
    yield encode({ head });
    for (const slice of slices) yield* chunksOf(slice);
  })();
}

/** Adds the next chunk of a snapshot to a state that began empty. Throws unless it can add all of it. */
export function addPage(state: State, chunk: Uint8Array): void {
  const unknown = findUnknown(PageSchema, chunk, newestClusterVersion, 1);
  if (unknown) throw new Error(`it has a section that this version does not know (${unknown.what})`);
  // Rows of version 1 can hold whatever callers hid in a duration, which lies deeper here than in its batch.
  const page = fromBinary(PageSchema, chunk, { readUnknownFields: false, recursionLimit: 200 });
  if (page.head) addHead(state, page.head);
  for (const [name, { add }] of sections) for (const row of page[name]) add(state, row);
}

function* chunksOf({ name, rows }: Slice): Generator<Uint8Array> {
  const chunk = encode({ [name]: rows });
  if (chunk.length <= maxChunkBytes || rows.length === 1) return yield chunk;
  const share = Math.ceil(rows.length / Math.ceil(chunk.length / maxChunkBytes));
  for (let at = 0; at < rows.length; at += share) yield* chunksOf({ name, rows: rows.slice(at, at + share) });
}

function encode(fields: MessageInitShape<typeof PageSchema>): Uint8Array {
  return toBinary(PageSchema, create(PageSchema, fields));
}
