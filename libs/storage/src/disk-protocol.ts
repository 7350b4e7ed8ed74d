import type { Transaction } from "./disk.ts";

/** What passes between a disk and its worker. The worker stores bytes, and answers in the order of asking. */
export type Request =
  | { readonly kind: "open"; readonly dataDir: string }
  | { readonly kind: "load" }
  | { readonly kind: "readEntries"; readonly after: number }
  | { readonly kind: "readChunk"; readonly snapshotId: string; readonly number: number }
  | { readonly kind: "commit"; readonly transaction: RawTransaction }
  | { readonly kind: "copyAside" }
  | { readonly kind: "close" };

/** Settles the oldest `count` requests. */
export interface Reply {
  readonly count: number;
  readonly value?: unknown;
  readonly error?: string;
}

export interface RawTransaction extends Partial<Pick<Transaction, "chunk" | "dropSnapshots" | "compactThrough">> {
  readonly format?: number;
  readonly identity?: Uint8Array;
  readonly hardState?: Uint8Array;
  readonly addSnapshot?: RawSnapshot;
  readonly entries?: { readonly first: number; readonly encoded: readonly Uint8Array[] };
}

export interface RawSnapshot {
  readonly id: string;
  readonly description: Uint8Array;
}

export interface RawStored {
  readonly identity: Uint8Array | undefined;
  readonly hardState: Uint8Array | undefined;
  readonly snapshots: readonly RawSnapshot[];
  readonly lostData: boolean;
}
