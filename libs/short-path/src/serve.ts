import type { EventEmitter } from "node:events";
import { constants, type IncomingHttpHeaders, type OutgoingHttpHeaders, type ServerHttp2Stream } from "node:http2";
import type { DescMessage, DescMethod, Message } from "@bufbuild/protobuf";
import { Code, ConnectError, type ContextValues, createContextValues, type HandlerContext } from "@connectrpc/connect";
import { contentTypeProto, parseTimeout, setTrailerStatus } from "@connectrpc/connect/protocol-grpc";
import { drained, frameOf, MessageReader, type ReadOptions } from "./frames.ts";

/** What a handler that serves on both paths may use of its context. */
export interface CallContext
  extends Pick<HandlerContext, "method" | "protocolName" | "signal" | "timeoutMs" | "values"> {
  readonly requestHeader: Pick<Headers, "get">;
  readonly responseHeader: Pick<Headers, "set">;
  readonly shortPath?: true;
  /** Where it exists, it stands in for listening to `signal`, which costs a twentieth of a call to make. */
  readonly onAbort?: (listener: (reason: unknown) => void) => void;
}

/** Takes a call onto the short path, or returns false and leaves it to Connect. */
export type Take = (stream: ServerHttp2Stream, headers: IncomingHttpHeaders, method: DescMethod) => boolean;

const succeeded = { "grpc-status": "0" };
/** Connect escapes `#$&+,/:;=?@`, which gRPC does not ask for and grpc-js does not undo. */
const needlessEscapes = /%(2[346BCF]|3[ABDF]|40)/g;
/** Node fires a longer timer at once. */
const longestTimerMs = 2 ** 31 - 1;

export function pathOf({ parent, name }: DescMethod): string {
  return `/${parent.typeName}/${name}`;
}

/** Offers `take` the plain calls of these methods, before the HTTP/2 server's own handler sees them. */
export function divert(server: EventEmitter, methods: readonly DescMethod[], take: Take): void {
  const byPath = new Map(methods.map((method) => [pathOf(method), method]));
  const [toHandler] = server.listeners("stream");
  server.removeAllListeners("stream").on("stream", (stream: ServerHttp2Stream, headers, ...rest) => {
    const method = byPath.get(headers[":path"]);
    if (method && isPlain(headers, method) && take(stream, headers, method)) stream.on("error", ignore);
    else toHandler?.call(server, stream, headers, ...rest);
  });
}

/** Binary, uncompressed and from no browser. Only a unary call may have a deadline. */
function isPlain(headers: IncomingHttpHeaders, { methodKind }: DescMethod): boolean {
  const { "content-type": type, "grpc-encoding": encoding = "identity", "grpc-timeout": timeout } = headers;
  return (
    headers[":method"] === "POST" &&
    (type === "application/grpc" || type === contentTypeProto) &&
    encoding === "identity" &&
    headers.origin === undefined &&
    (timeout === undefined || (methodKind === "unary" && /^\d{1,8}[HMSmun]$/.test(String(timeout))))
  );
}

function ignore(): void {}

/** One gRPC call at a server, unary or bidirectional. Its caller is told what Connect would tell it. */
export class ShortCall implements CallContext {
  readonly method: DescMethod;
  readonly protocolName = "grpc";
  readonly shortPath = true;
  readonly values: ContextValues = createContextValues();
  readonly requestHeader: CallContext["requestHeader"];
  readonly responseHeader: CallContext["responseHeader"];
  readonly requests: MessageReader<DescMessage>;
  /** The caller has gone. */
  dropped = false;
  readonly #stream: ServerHttp2Stream;
  readonly #headers: OutgoingHttpHeaders = { ":status": 200, "content-type": contentTypeProto };
  readonly #timeoutMs: number | undefined;
  readonly #timer: NodeJS.Timeout | undefined;
  readonly #abort = new AbortController();
  #aborted = false;
  #listener: ((reason: unknown) => void) | undefined;
  #ended = false;

  constructor(stream: ServerHttp2Stream, headers: IncomingHttpHeaders, method: DescMethod, options: ReadOptions) {
    this.method = method;
    this.requestHeader = { get: (name) => headers[name]?.toString() ?? null };
    this.responseHeader = { set: (name, value) => void Object.assign(this.#headers, { [name]: value }) };
    this.requests = new MessageReader(stream, method.input, options);
    this.#stream = stream;
    this.#timeoutMs = parseTimeout(this.requestHeader.get("grpc-timeout"), Number.POSITIVE_INFINITY).timeoutMs;
    if (this.#timeoutMs !== undefined) {
      const expire = (): void => {
        const error = new ConnectError("the operation timed out", Code.DeadlineExceeded);
        this.requests.break(() => error);
        this.abort(error);
      };
      this.#timer = setTimeout(expire, Math.min(this.#timeoutMs, longestTimerMs));
    }
    const closed = (): void => {
      clearTimeout(this.#timer);
      // Aborting is dear, and nobody listens once a unary call has its answer.
      if (this.#ended && method.methodKind === "unary") return;
      const error = new ConnectError("the caller dropped the call", Code.Canceled);
      this.dropped = true;
      this.requests.cutOff(error);
      this.abort(error);
    };
    const reset = (): void => {
      closed();
      // After a reset that names no error, Node waits for reads and writes that may never finish.
      setImmediate(() => stream.destroy());
    };
    if (stream.closed) reset();
    else stream.on("aborted", reset).on("close", closed);
  }

  /** Aborts when the caller has gone, at the deadline and, for a stream, once it has ended. */
  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  timeoutMs(): number | undefined {
    return this.#timeoutMs;
  }

  abort(reason: unknown): void {
    if (this.#aborted) return;
    this.#aborted = true;
    this.#abort.abort(reason);
    this.#listener?.(reason);
  }

  /** For one listener. */
  onAbort(listener: (reason: unknown) => void): void {
    if (this.#aborted) listener(this.signal.reason);
    else this.#listener = listener;
  }

  /** The one message of a unary call. */
  async request(): Promise<Message> {
    const { value } = await this.requests.next();
    const problem = !value ? "missing" : (await this.requests.next()).done ? undefined : "received extra";
    if (!problem) return value as Message;
    throw new ConnectError(`protocol error: ${problem} input message for unary method`, Code.Unimplemented);
  }

  answer(response: Message): void {
    this.#end(succeeded, frameOf(this.method.output, response));
  }

  /** A handler may read on the side, and take a bad message for the end. The caller is still told of it. */
  async answerEach(responses: AsyncIterable<Message>): Promise<void> {
    for await (const response of responses) {
      const frame = frameOf(this.method.output, response);
      if (!this.#begin()) return;
      if (!this.#stream.write(frame)) await drained(this.#stream);
    }
    if (this.requests.failure) this.fail(this.requests.failure);
    else this.#end(succeeded);
  }

  fail(error: unknown): void {
    const told = error instanceof ConnectError ? error : new ConnectError("internal error", Code.Internal);
    const trailers = Object.fromEntries(setTrailerStatus(new Headers(), told));
    this.#end({ ...trailers, "grpc-message": trailers["grpc-message"]?.replace(needlessEscapes, decodeURIComponent) });
  }

  /** Sends the headers, once. False if the caller has gone. */
  #begin(): boolean {
    const stream = this.#stream;
    if (stream.closed || stream.destroyed) return false;
    if (!stream.headersSent) stream.respond(this.#headers, { waitForTrailers: true });
    return true;
  }

  #end(trailers: OutgoingHttpHeaders, last?: Buffer): void {
    const stream = this.#stream;
    if (this.#ended || !this.#begin()) return;
    this.#ended = true;
    stream.on("wantTrailers", () => {
      stream.sendTrailers(trailers);
      if (stream.readableEnded) return;
      // The rest of the request is not wanted. The trailers leave in the next turn, and must go first.
      setImmediate(() => {
        stream.close(constants.NGHTTP2_NO_ERROR);
        stream.removeAllListeners("data").resume();
      });
    });
    stream.end(last);
  }
}
