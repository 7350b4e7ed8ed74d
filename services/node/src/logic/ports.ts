import type { ReadRecordsRequest, ReadRecordsResponse } from "@quorate/api/internal/v1/audit";
import type { Answer, Call, Notice, View } from "@quorate/api/internal/v1/control";
import type { Chunk, Fetch, Hello, Introduction } from "@quorate/api/internal/v1/peer";
import type { Member } from "@quorate/api/storage/v1/log";
import type { ConnectedService, Share } from "@quorate/api/v1/roster";
import type { Message, Timing } from "@quorate/raft";
import type { World } from "@quorate/runtime/ports";
import type { Disk } from "@quorate/storage/disk";

/** The `Envelope` of peer.proto, with Raft's messages in the form that the core uses. */
export interface Envelope {
  readonly clusterId: string;
  readonly generation: bigint;
  readonly sender: string;
  readonly senderDisk: string;
  readonly receiver: string;
  readonly receiverDisk: string;
  readonly maxClusterVersion: number;
  readonly body: Body;
}

export type Body =
  | { readonly case: "raft"; readonly value: Message }
  | { readonly case: "hello"; readonly value: Hello }
  | { readonly case: "introduction"; readonly value: Introduction }
  | { readonly case: "fetch"; readonly value: Fetch }
  | { readonly case: "chunk"; readonly value: Chunk };

/** One end of a connection between two nodes. Sending never blocks or throws, and may lose the message. */
export interface Link {
  send(envelope: Envelope): void;
}

export interface Network {
  /**
   * The link to an address: the same object until it closes, and then a new one. The network hands
   * what arrives on any link to `Node.receive`, and reports each link that closes, or that fails to
   * connect, once to `Node.disconnected`. It may close a link that nothing has been sent on for a while.
   */
  dial(address: string): Link;
}

/** `raft/peers.json` in the data directory. */
export interface PeersFile {
  /** For messages. */
  readonly path: string;
  read(): Promise<string | undefined>;
  /** Durably renames it to `peers.info`. */
  retire(): Promise<void>;
}

export interface NodeSettings extends Timing {
  readonly name: string;
  /** The address that it advertises. */
  readonly address: string;
  readonly zone?: string | undefined;
  readonly controlEndpoint?: string | undefined;
  readonly softwareVersion: string;
  /** A member that has been silent this long is shown as unreachable. */
  readonly suspectMs: number;
  /** A snapshot is taken once the log since the last one is larger than both this and the state. */
  readonly snapshotLogBytes: number;
  /** How many rows go into one chunk of a snapshot. */
  readonly snapshotChunkRows: number;
  /** With more than this still to apply, a node tells its leader that it is replaying its log. */
  readonly replayBytes: number;
  /** How often a leader has the members compare their states. */
  readonly compareMs: number;
}

export interface NodePorts extends World {
  readonly disk: Disk;
  readonly network: Network;
  readonly peersFile: PeersFile;
  /** Milliseconds since 1970 at which the node's certificate expires. */
  certificateExpiry(): number;
  /** Told how long a commit (append to apply, on the leader) or a disk write took. */
  measure(what: "commit" | "disk", ms: number): void;
  /** The node cannot go on, as after a failed write. It has stopped; the process should exit. */
  fail(error: Error): void;
}

/** One connection from an authority or a sink. */
export interface Admission {
  /** Why it must be sent nothing more. Ask before each answer that can wait, and at each notice. */
  refusal(): string | undefined;
  close(): void;
}

/** A running node, as its adapters see it. */
export interface Node {
  receive(envelope: Envelope, link: Link): void;
  disconnected(link: Link): void;
  admit(service: ConnectedService): Admission;
  /** Never rejects. The answer carries the call's ID. */
  call(call: Call): Promise<Answer>;
  /** Calls the listener now and after each change, until the function returned is called. */
  subscribe(listener: (notice: Notice) => void): () => void;
  readRecords(request: ReadRecordsRequest): Promise<ReadRecordsResponse>;
  /** The bytes of a backup file, or undefined if this node does not lead a quorum. */
  backup(): Promise<AsyncIterable<Uint8Array> | undefined>;
  gauges(): NodeGauges;
  /** Hands leadership over, settles every caller and finishes its writes. */
  stop(): Promise<void>;
}

export interface NodeGauges {
  readonly leading: boolean;
  readonly hasLeader: boolean;
  readonly term: number;
  readonly commitIndex: number;
  readonly appliedIndex: number;
  readonly snapshotIndex: number;
  readonly keys: number;
  readonly leases: number;
  readonly presences: number;
  readonly records: number;
  readonly tokens: number;
  readonly groups: number;
  readonly workers: number;
  readonly unownedPartitions: number;
  readonly usedBytes: number;
  /** Absent at cluster version 1. */
  readonly maxBytes: bigint | undefined;
  readonly clusterVersion: number;
  readonly diverged: boolean;
  readonly statesDisputed: boolean;
  readonly agreedIndex: number;
  /** What counts toward `max_keys`, and that limit. */
  readonly names: number;
  readonly maxNames: number | undefined;
  readonly members: readonly Member[];
  readonly shares: readonly Share[];
  /** Only a leader has one that says anything of health. */
  readonly view: View | undefined;
}
