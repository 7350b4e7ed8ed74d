import type { Answer, Call, Notice } from "@quorate/api/internal/v1/control";
import type { SinkStatus } from "@quorate/api/v1/audit";
import type { World } from "@quorate/runtime/ports";

/** One control stream to a node. Sending never blocks or throws. */
export interface NodeStream {
  send(call: Call): void;
  /** Ends the stream. No event follows. */
  close(): void;
}

export interface NodeStreamEvents {
  notice(notice: Notice): void;
  answer(answer: Answer): void;
  /** The stream broke or never connected. Called once, and never from inside `open`. */
  closed(): void;
}

/** A cluster, and the highest generation of it that has been seen. */
export interface History {
  readonly clusterId: string;
  readonly generation: bigint;
}

/** The newest record of a cluster's audit chain. */
export interface ChainHead extends History {
  readonly sequence: bigint;
  readonly hash: string;
}

export interface AuthorityPorts extends World {
  /** Opens a new stream on a new connection. The logic reopens it, and times its own calls. */
  open(address: string, events: NodeStreamEvents): NodeStream;
  /** What the audit sink follows, if there is a sink. Undefined if it does not answer in time. */
  readonly askSink?: ((timeoutMs: number) => Promise<History | undefined>) | undefined;
  /** How far the sink is behind a head, if there is a sink. It answers within `waitMs`. */
  readonly sinkStatus?: ((head: ChainHead | undefined, waitMs: number) => Promise<SinkStatus | undefined>) | undefined;
}
