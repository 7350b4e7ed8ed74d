import { createHash, type Hash } from "node:crypto";
import { create, toBinary } from "@bufbuild/protobuf";
import type { Identity } from "@quorate/api/storage/v1/identity";
import { type Snapshot, SnapshotSchema } from "@quorate/api/storage/v1/snapshot";
import type { Base } from "@quorate/raft";
import { addPage, emptyState, type State } from "@quorate/state";
import { decodeEntry, encodeEntry } from "@quorate/storage/entry-codec";

export const snapshotFormat = 1;

export const noSnapshot: Base = { index: 0, term: 0, configuration: undefined };

export function baseOf({ index, term, configuration }: Snapshot): Base {
  return { index: Number(index), term: Number(term), configuration: configuration && decodeEntry(configuration) };
}

export function checkFormat(what: string, format: number): void {
  if (format <= snapshotFormat) return;
  throw new Error(`${what} has format ${format}, and this version reads up to ${snapshotFormat}: upgrade Quorate`);
}

/** Sums up the chunks of a snapshot as they pass. */
export class Checksum {
  readonly #hash: Hash = createHash("sha256");
  chunks = 0;
  #bytes = 0;

  add(chunk: Uint8Array): void {
    this.#hash.update(chunk);
    this.chunks++;
    this.#bytes += chunk.length;
  }

  describe(id: string, { clusterId, generation }: Pick<Identity, "clusterId" | "generation">, base: Base): Snapshot {
    const snapshot = create(SnapshotSchema, {
      format: snapshotFormat,
      clusterId,
      generation,
      index: BigInt(base.index),
      term: BigInt(base.term),
      configuration: base.configuration && encodeEntry(base.configuration),
      chunks: this.chunks,
      bytes: BigInt(this.#bytes),
    });
    return { ...snapshot, id, checksum: this.finish(snapshot) };
  }

  finish(snapshot: Snapshot): string {
    return this.#hash.update(toBinary(SnapshotSchema, { ...snapshot, id: "", checksum: "" })).digest("hex");
  }
}

/** Builds a state from chunks, and gives it out only if they were all intact. */
export class SnapshotReader {
  readonly #checksum = new Checksum();
  #state: State | undefined = emptyState();

  get chunks(): number {
    return this.#checksum.chunks;
  }

  add(chunk: Uint8Array): void {
    this.#checksum.add(chunk);
    try {
      if (this.#state) addPage(this.#state, chunk);
    } catch {
      this.#state = undefined;
    }
  }

  finish(snapshot: Snapshot): State | undefined {
    return this.#checksum.finish(snapshot) === snapshot.checksum ? this.#state : undefined;
  }
}
