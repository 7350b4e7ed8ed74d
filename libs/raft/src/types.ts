/** A member as Raft sees it. A node is this member only if both name and disk match. */
export interface Seat {
  readonly name: string;
  /** Empty until the node has answered. Nothing is replicated to such a seat. */
  readonly disk: string;
  readonly address: string;
  /** In a joint configuration: the final one drops this seat. */
  readonly leaving?: boolean;
}

/** Seats that are in neither list are learners. */
export interface Configuration {
  readonly seats: readonly Seat[];
  readonly voters: readonly string[];
  /** The old voters of a joint configuration. Otherwise empty. */
  readonly outgoing: readonly string[];
}

export interface Position {
  readonly index: number;
  readonly term: number;
}

export interface Entry extends Position {
  readonly data: Uint8Array;
  readonly configuration?: Configuration | undefined;
}

/** Where a snapshot ends, with the newest configuration entry at or before that point. */
export interface Base extends Position {
  readonly configuration: Entry | undefined;
}

export interface HardState {
  readonly term: number;
  /** Whom this node voted for in that term, or empty. */
  readonly vote: string;
  /** May lag behind the real commit index. */
  readonly commit: number;
}

export interface MemberId {
  readonly name: string;
  readonly disk: string;
}

export interface Timing {
  readonly heartbeatMs: number;
  /** The least time without a leader before a node campaigns. The most is twice this. */
  readonly electionMs: number;
}

/** What must become durable, atomically and in this order. */
export interface Write {
  readonly hardState: HardState;
  /** The log is emptied and restarts after this snapshot. */
  readonly restore: Base | undefined;
  /** Consecutive entries. They replace whatever is stored from the first one's index on. */
  readonly entries: readonly Entry[];
}
