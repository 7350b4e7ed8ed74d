import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { IdentitySchema } from "@quorate/api/storage/v1/identity";
import { EntrySchema } from "@quorate/api/storage/v1/log";
import { type Snapshot, SnapshotSchema } from "@quorate/api/storage/v1/snapshot";
import type { HardState } from "@quorate/raft";
import { formatNeeded, type Stored, type Transaction } from "./disk.ts";
import type { RawSnapshot, RawStored, RawTransaction } from "./disk-protocol.ts";
import { encodeEntry } from "./entry-codec.ts";

export function encodeTransaction(transaction: Transaction): RawTransaction {
  const { identity, hardState, chunk, dropSnapshots, addSnapshot, compactThrough, entries = [] } = transaction;
  const raw: { -readonly [Part in keyof RawTransaction]: RawTransaction[Part] } = {};
  const format = formatNeeded(transaction);
  if (format > 1) raw.format = format;
  if (identity) raw.identity = own(toBinary(IdentitySchema, identity));
  if (hardState) raw.hardState = encodeHardState(hardState);
  if (chunk) raw.chunk = { ...chunk, data: own(chunk.data) };
  if (dropSnapshots) raw.dropSnapshots = dropSnapshots;
  if (addSnapshot) raw.addSnapshot = { id: addSnapshot.id, description: own(toBinary(SnapshotSchema, addSnapshot)) };
  if (compactThrough !== undefined) raw.compactThrough = compactThrough;
  if (entries[0]) {
    const encoded = entries.map((entry) => own(toBinary(EntrySchema, encodeEntry(entry))));
    raw.entries = { first: entries[0].index, encoded };
  }
  return raw;
}

export function decodeStored({ identity, hardState, snapshots, lostData }: RawStored): Stored {
  return {
    identity: identity && fromBinary(IdentitySchema, identity),
    hardState: hardState ? JSON.parse(new TextDecoder().decode(hardState)) : { term: 0, vote: "", commit: 0 },
    snapshots: snapshots.map(decodeSnapshot),
    lostData,
  };
}

function encodeHardState({ term, vote, commit }: HardState): Uint8Array {
  return own(Buffer.from(JSON.stringify({ term, vote, commit })));
}

function decodeSnapshot({ id, description }: RawSnapshot): Snapshot {
  try {
    return { ...fromBinary(SnapshotSchema, description), id };
  } catch {
    return create(SnapshotSchema, { id });
  }
}

/** Posting a view to a worker copies the whole buffer behind it. */
function own(bytes: Uint8Array): Uint8Array {
  return bytes.byteLength === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes);
}
