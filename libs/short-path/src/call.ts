import { type ClientHttp2Stream, constants, type IncomingHttpHeaders, type OutgoingHttpHeaders } from "node:http2";
import type { DescMessage, DescMethodBiDiStreaming, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { requestHeader, validateResponse, validateTrailer } from "@connectrpc/connect/protocol-grpc";
import { drained, frameOf, MessageReader } from "./frames.ts";
import { pathOf } from "./serve.ts";

/** Connect's session manager, which connects, pings and gives up. */
export interface Sessions {
  request(method: string, path: string, headers: OutgoingHttpHeaders, options: object): Promise<ClientHttp2Stream>;
  notifyResponseByteRead(stream: ClientHttp2Stream): void;
}

export interface StreamOptions {
  readonly sessions: Sessions;
  readonly headers: HeadersInit;
  /** What a proxy wants before each method's path. */
  readonly pathPrefix?: string;
  readonly maxBytes?: number;
  readonly signal?: AbortSignal;
}

/** Makes a bidirectional gRPC call. It throws only `ConnectError`s, and the caller ends `requests` afterwards. */
export async function* callStream<I extends DescMessage, O extends DescMessage>(
  method: DescMethodBiDiStreaming<I, O>,
  requests: AsyncIterable<MessageInitShape<I>>,
  { sessions, headers, pathPrefix = "", maxBytes = 2 ** 32, signal }: StreamOptions,
): AsyncGenerator<MessageShape<O>> {
  const sent = Object.fromEntries(requestHeader(true, undefined, headers));
  const stream = await sessions.request("POST", pathPrefix + pathOf(method), sent, {}).catch((error: unknown) => {
    throw ConnectError.from(error, Code.Unavailable);
  });
  const responses = new MessageReader(stream, method.output, { maxBytes });
  let [header, trailer] = [new Headers(), new Headers()];
  let failure: ConnectError | undefined;

  function fail(error: unknown): void {
    failure ??= ConnectError.from(error, Code.Unavailable);
    responses.break(() => failure as ConnectError);
    stream.close(constants.NGHTTP2_CANCEL);
    stream.destroy();
  }
  const canceled = (): void => fail(ConnectError.from(signal?.reason, Code.Canceled));

  stream.on("response", (received) => {
    header = headersOf(received);
    try {
      const { headerError } = validateResponse(received[":status"] ?? 0, header);
      if (headerError) throw headerError;
    } catch (error) {
      stream.removeAllListeners("data");
      fail(error);
    }
  });
  stream.on("data", () => sessions.notifyResponseByteRead(stream));
  stream.on("trailers", (received) => {
    trailer = headersOf(received);
  });
  stream.on("error", fail);
  stream.on("close", () => responses.break(() => new ConnectError("the connection closed", Code.Unavailable)));
  signal?.addEventListener("abort", canceled);
  if (signal?.aborted) canceled();
  send(stream, method.input, requests).catch(fail);
  try {
    yield* responses;
    if (failure && !trailer.has("grpc-status")) throw failure;
    validateTrailer(trailer, header);
  } finally {
    signal?.removeEventListener("abort", canceled);
    fail("the call has ended");
  }
}

async function send<I extends DescMessage>(
  stream: ClientHttp2Stream,
  schema: I,
  requests: AsyncIterable<MessageInitShape<I>>,
): Promise<void> {
  for await (const request of requests) {
    if (!stream.writable) return;
    if (!stream.write(frameOf(schema, request))) await drained(stream);
  }
  stream.end();
}

function headersOf(received: IncomingHttpHeaders): Headers {
  const named = Object.entries(received).filter(([name]) => !name.startsWith(":"));
  return new Headers(named.map(([name, value]): [string, string] => [name, String(value)]));
}
