import type { Answer, Call, Notice } from "@quorate/api/internal/v1/control";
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

export interface AuthorityPorts extends World {
  /** Opens a new stream on a new connection. The logic reopens it, and times its own calls. */
  open(address: string, events: NodeStreamEvents): NodeStream;
  /** What the audit sink follows, if there is a sink. Undefined if it does not answer in time. */
  readonly askSink?: ((timeoutMs: number) => Promise<History | undefined>) | undefined;
}
