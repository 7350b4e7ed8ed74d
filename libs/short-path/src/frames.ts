import type { Http2Stream } from "node:http2";
import {
  create,
  type DescMessage,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";

/** A flag for compression, and the length. */
const prefixBytes = 5;
/** Beyond this, a stream that nobody reads is left to HTTP/2's flow control. */
const unreadBytes = 64 * 1024;

export interface ReadOptions {
  readonly maxBytes: number;
  readonly tooLarge?: () => ConnectError;
  readonly readUnknownFields?: boolean;
}

export function frameOf<Schema extends DescMessage>(schema: Schema, message: MessageInitShape<Schema>): Buffer {
  const bytes = toBinary(schema, create(schema, message));
  const frame = Buffer.allocUnsafe(prefixBytes + bytes.length);
  frame[0] = 0;
  frame.writeUInt32BE(bytes.length, 1);
  frame.set(bytes, prefixBytes);
  return frame;
}

/** Resolves once the stream can take more, or has closed. */
export function drained(stream: Http2Stream): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      stream.off("drain", done).off("close", done);
      resolve();
    };
    if (stream.destroyed) resolve();
    else stream.on("drain", done).on("close", done);
  });
}

/** The messages that arrive on a stream, for one reader. Its errors are worded as Connect's are. */
export class MessageReader<Schema extends DescMessage> implements AsyncIterableIterator<MessageShape<Schema>> {
  /** Why the stream could not be read to its end. */
  failure: ConnectError | undefined;
  readonly #stream: Http2Stream;
  readonly #schema: Schema;
  readonly #options: ReadOptions;
  readonly #chunks: Uint8Array[] = [];
  #buffered = 0;
  /** Of the message whose prefix has been read. */
  #size: number | undefined;
  #ended: boolean;
  #cutOff = false;
  #broken: (() => ConnectError) | undefined;
  #wake: (() => void) | undefined;

  constructor(stream: Http2Stream, schema: Schema, options: ReadOptions) {
    this.#stream = stream;
    this.#schema = schema;
    this.#options = options;
    // An empty stream ends without being read.
    this.#ended = stream.readableEnded;
    stream.on("data", (chunk: Buffer) => {
      this.#chunks.push(chunk);
      this.#buffered += chunk.length;
      if (!this.#wake && this.#buffered > unreadBytes) stream.pause();
      this.#wakeReader();
    });
    stream.on("end", () => {
      this.#ended = !this.#cutOff;
      this.#wakeReader();
    });
  }

  /** Fails the reading once what has arrived is used up. The error is made only if it is needed. */
  break(error: () => ConnectError): void {
    this.#broken ??= error;
    this.#wakeReader();
  }

  /** Like `break`, for a stream that the other end has left, which Node goes on to end as if it were complete. */
  cutOff(error: ConnectError): void {
    this.#cutOff = true;
    this.break(() => error);
  }

  async next(): Promise<IteratorResult<MessageShape<Schema>, undefined>> {
    try {
      for (;;) {
        const value = this.#parse();
        if (value) return { done: false, value };
        if (this.#ended && (this.#buffered > 0 || this.#size !== undefined)) {
          throw this.#broken?.() ?? new ConnectError("protocol error: incomplete envelope", Code.Internal);
        }
        if (this.#ended) return { done: true, value: undefined };
        if (this.#broken) throw this.#broken();
        this.#stream.resume();
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      }
    } catch (error) {
      this.failure = ConnectError.from(error);
      throw error;
    }
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  #parse(): MessageShape<Schema> | undefined {
    if (this.#size === undefined && this.#buffered >= prefixBytes) this.#size = this.#sizeIn(this.#take(prefixBytes));
    if (this.#size === undefined || this.#buffered < this.#size) return undefined;
    const bytes = this.#take(this.#size);
    this.#size = undefined;
    try {
      return fromBinary(this.#schema, bytes, { readUnknownFields: this.#options.readUnknownFields ?? true });
    } catch (error) {
      throw new ConnectError(`parse binary: ${(error as Error).message}`, Code.Internal);
    }
  }

  #sizeIn(prefix: Uint8Array): number {
    const size = prefix.reduce((sum, byte, at) => (at === 0 ? 0 : sum * 256 + byte), 0);
    const { maxBytes, tooLarge } = this.#options;
    if (size > maxBytes) {
      const message = `message size ${size} is larger than configured readMaxBytes ${maxBytes}`;
      throw tooLarge?.() ?? new ConnectError(message, Code.ResourceExhausted);
    }
    if (prefix[0] === 0) return size;
    throw new ConnectError("received compressed envelope, but do not know how to decompress", Code.Internal);
  }

  /** A copy, since a message's bytes fields may be kept for long, and a chunk holds on to a whole read of the socket. */
  #take(count: number): Uint8Array {
    const bytes = new Uint8Array(count);
    let used = 0;
    for (let filled = 0; filled < count; ) {
      const chunk = this.#chunks[used] as Uint8Array;
      const wanted = count - filled;
      bytes.set(chunk.length > wanted ? chunk.subarray(0, wanted) : chunk, filled);
      if (chunk.length > wanted) this.#chunks[used] = chunk.subarray(wanted);
      else used++;
      filled += chunk.length;
    }
    if (used > 0) this.#chunks.splice(0, used);
    this.#buffered -= count;
    return bytes;
  }

  #wakeReader(): void {
    this.#wake?.();
    this.#wake = undefined;
  }
}
