import { createHash, type Hash } from "node:crypto";
import { create, toBinary } from "@bufbuild/protobuf";
import type { Identity } from "@quorate/api/storage/v1/identity";
import { type Snapshot, SnapshotSchema } from "@quorate/api/storage/v1/snapshot";
import type { Base } from "@quorate/raft";
import { addPage, clusterVersionOf, emptyState, newestClusterVersion, type State, toPages } from "@quorate/state";
import { decodeEntry, encodeEntry } from "@quorate/storage/entry-codec";

export const noSnapshot: Base = { index: 0, term: 0, configuration: undefined };

export function baseOf({ index, term, configuration }: Snapshot): Base {
  return { index: Number(index), term: Number(term), configuration: configuration && decodeEntry(configuration) };
}

export function checkFormat(what: string, format: number): void {
  if (format <= newestClusterVersion) return;
  throw new Error(
    `${what} has format ${format}, and this version reads up to ${newestClusterVersion}: upgrade Quorate`,
  );
}

/** A state as it was at one moment, to be stored or sent while entries go on applying. */
export interface FrozenState {
  readonly format: number;
  readonly chunks: Iterable<Uint8Array>;
}

export function freezeState(state: State, chunkRows: number): FrozenState {
  return { format: clusterVersionOf(state.roster), chunks: toPages(state, chunkRows) };
}

export interface Provenance {
  readonly id: string;
  readonly identity: Pick<Identity, "clusterId" | "generation">;
  readonly base: Base;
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

  describe(format: number, { id, identity: { clusterId, generation }, base }: Provenance): Snapshot {
    const snapshot = create(SnapshotSchema, {
      format,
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
  readonly #state = emptyState();
  #failure: Error | undefined;

  get chunks(): number {
    return this.#checksum.chunks;
  }

  add(chunk: Uint8Array): void {
    this.#checksum.add(chunk);
    try {
      if (!this.#failure) addPage(this.#state, chunk);
    } catch (error) {
      this.#failure = error as Error;
    }
  }

  /** Throws if the snapshot is intact and still cannot be read. That is no damage, and an older one would not help. */
  finish(snapshot: Snapshot): State | undefined {
    if (this.#checksum.finish(snapshot) !== snapshot.checksum) return undefined;
    if (!this.#failure) return this.#state;
    throw new Error(
      `the snapshot at index ${snapshot.index} cannot be read: ${this.#failure.message}: run a newer Quorate`,
    );
  }
}
