import type { Envelope as WireEnvelope } from "@quorate/api/internal/v1/peer";
import { SendQueue } from "@quorate/runtime";
import type { Envelope, Link, Node } from "../logic/ports.ts";
import { untilBroken } from "../streams.ts";
import { decodeEnvelope, encodeEnvelope } from "./envelope-codec.ts";

export type Receiver = Pick<Node, "receive" | "disconnected">;

interface Envelopes {
  readonly envelopes: WireEnvelope[];
}

const mebibyte = 1024 * 1024;

/** Either end of an Exchange stream. */
export class StreamLink implements Link {
  readonly #queue = new SendQueue<Envelope>({ limit: 16 * mebibyte, batchLimit: mebibyte, weigh: sizeOf });
  #used = true;

  /** When the queue is full the message is lost, and Raft sends it again. */
  send(envelope: Envelope): void {
    this.#used = true;
    this.#queue.push(envelope);
  }

  outgoing(): AsyncGenerator<Envelopes> {
    return this.#queue.messages((batch) => ({ envelopes: batch.map(encodeEnvelope) }));
  }

  /** Hands over what arrives until the stream ends. */
  async deliver(incoming: AsyncIterable<Envelopes>, receiver: Receiver): Promise<void> {
    for await (const { envelopes } of untilBroken(incoming)) {
      this.#used = true;
      for (const wire of envelopes) {
        const envelope = decodeEnvelope(wire);
        if (envelope) receiver.receive(envelope, this);
      }
    }
  }

  /** Calls `idle` after each whole interval with no traffic, until the function returned is called. */
  whenIdle(intervalMs: number, idle: () => void): () => void {
    const timer = setInterval(() => {
      if (!this.#used) idle();
      this.#used = false;
    }, intervalMs);
    return () => clearInterval(timer);
  }

  /** Ends the outgoing stream after what is queued. */
  finish(): void {
    this.#queue.close();
  }
}

/** Roughly its bytes on the wire. */
function sizeOf({ body }: Envelope): number {
  let size = 256;
  if (body.case === "chunk") size += body.value.data.length;
  if (body.case === "raft" && body.value.kind === "append") {
    for (const { data, configuration } of body.value.entries) {
      size += 32 + data.length + 400 * (configuration?.seats.length ?? 0);
    }
  }
  return size;
}
