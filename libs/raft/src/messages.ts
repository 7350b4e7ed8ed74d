import type { Entry } from "./types.ts";

/** The fields are documented in peer.proto, which carries these messages between nodes. */
export type Message = Append | Offer | Ack | VoteRequest | Vote | TakeOver;

interface Replication {
  readonly term: number;
  readonly session: number;
  readonly round: number;
}

export interface Append extends Replication {
  readonly kind: "append";
  readonly previousIndex: number;
  readonly previousTerm: number;
  readonly entries: readonly Entry[];
  readonly commit: number;
  readonly matched: number;
}

export interface Offer extends Replication {
  readonly kind: "offer";
  readonly snapshotIndex: number;
  readonly snapshotTerm: number;
  readonly matched: number;
}

export interface Ack extends Replication {
  readonly kind: "ack";
  readonly accepted: boolean;
  readonly index: number;
  readonly hintIndex: number;
  readonly hintTerm: number;
  /** Added by whoever applies the entries. */
  readonly replaying?: boolean;
}

export interface VoteRequest {
  readonly kind: "voteRequest";
  readonly term: number;
  readonly preVote: boolean;
  readonly transfer: boolean;
  readonly lastIndex: number;
  readonly lastTerm: number;
}

export interface Vote {
  readonly kind: "vote";
  readonly term: number;
  readonly preVote: boolean;
  readonly granted: boolean;
}

export interface TakeOver {
  readonly kind: "takeOver";
  readonly term: number;
  readonly data: Uint8Array;
}
