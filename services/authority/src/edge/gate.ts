import type { IncomingHttpHeaders, ServerHttp2Stream } from "node:http2";
import type { DescMethod, DescService, Message } from "@bufbuild/protobuf";
import {
  Code,
  ConnectError,
  type ConnectRouter,
  type ContextValues,
  createConnectRouter,
  createContextKey,
  createContextValues,
  type Interceptor,
  type ServiceImpl,
} from "@connectrpc/connect";
import type { UniversalHandler, UniversalHandlerFn } from "@connectrpc/connect/protocol";
import { type Lineage, lineageOf, setLineage } from "@quorate/client/lineage";
import type { World } from "@quorate/runtime/ports";
import { type CallContext, ShortCall } from "@quorate/short-path";
import { traceIdOf } from "@quorate/state";
import type { Authenticator } from "../identity/authenticator.ts";
import { authorize } from "./authorize.ts";
import { Call, callKey, callOf } from "./call.ts";
import type { PublicConnection } from "./connections.ts";
import { errorOf } from "./errors.ts";
import { checkHistory } from "./lost-history.ts";
import type { OpenCalls } from "./open-calls.ts";
import { withPacedEnd } from "./paced-end.ts";
import { Pacer } from "./pacer.ts";
import type { Recorder } from "./recorder.ts";
import { ruleOf } from "./rules.ts";
import { envelopeBytes, sizeLimitOf, upTo } from "./size-limit.ts";
import { checkStanding } from "./standing.ts";
import { untilAborted } from "./until-aborted.ts";

export interface GateParts {
  readonly world: World;
  readonly authenticator: Authenticator;
  readonly recorder: Recorder;
  readonly calls: OpenCalls;
  lineage(): Lineage;
}

type Handler = (request: unknown, context: CallContext) => unknown;

/** Connect refuses a message that declares more than this by itself, with no `Refusal` detail. */
const backstopBytes = 16 * 1024 * 1024;

export const connectionKey = createContextKey<PublicConnection | undefined>(undefined);
/** Whether the caller has dropped the request. A handler's own signal also aborts at the deadline, and at the end. */
const droppedKey = createContextKey<() => boolean>(() => false);
const droppedError = new ConnectError("the caller dropped the call", Code.Canceled);

/** The way in for every public call: authorize, limit the size, run the handler, and record the end. */
export class Gate {
  readonly #parts: GateParts;
  readonly #endings: Pacer;
  readonly #handlers = new Map<DescMethod, Handler>();
  /** Why a call ended before it reached its handler, where we know. */
  readonly #early = new WeakMap<Call, ConnectError>();

  constructor(parts: GateParts) {
    this.#parts = parts;
    this.#endings = new Pacer(parts.world.clock);
  }

  serve<T extends DescService>(router: ConnectRouter, service: T, implementation: ServiceImpl<T>): void {
    for (const method of service.methods) {
      ruleOf(method);
      this.#handlers.set(method, implementation[method.localName] as Handler);
      const options = {
        requestGate: (context: CallContext) => this.#admit(context),
        interceptors: [this.#interceptor],
        readMaxBytes: method.methodKind === "bidi_streaming" ? sizeLimitOf(method).bytes : backstopBytes,
        // A misspelt `dryRun` must not make a real change.
        jsonOptions: { ignoreUnknownFields: false, alwaysEmitImplicit: true },
        // Or they would travel on to the leader, unweighed.
        binaryOptions: { readUnknownFields: false },
      };
      // This router takes no compression, so the size of a body is the size of its message.
      const { handlers } = createConnectRouter().rpc(method, implementation[method.localName] as never, options);
      router.handlers.push(...handlers.map((handler) => Object.assign(this.#around(handler), handler)));
    }
  }

  /** The same steps for a unary or bidirectional call that bypasses Connect. Never rejects. */
  async serveShort(
    stream: ServerHttp2Stream,
    headers: IncomingHttpHeaders,
    method: DescMethod,
    connection: PublicConnection,
  ): Promise<void> {
    const short: ShortCall = new ShortCall(stream, headers, method, {
      maxBytes: sizeLimitOf(method).bytes,
      tooLarge: () => this.#tooLarge(callOf(short)),
      readUnknownFields: false,
    });
    const handler = this.#handlers.get(method) as Handler;
    short.values.set(connectionKey, connection).set(droppedKey, () => short.dropped);
    try {
      if (method.methodKind === "unary") {
        await this.#admit(short);
        const request = await short.request();
        short.answer(await this.#answer(callOf(short), request, () => handler(request, short) as Message));
      } else {
        const { signal, body } = withPacedEnd({ signal: short.signal, body: short.requests }, this.#endings);
        const context = { ...short, signal, timeoutMs: () => undefined };
        await this.#admit(context);
        const call = callOf(context);
        const responses = await this.#run(call, () => handler(this.#reviewed(call, body), context));
        await short.answerEach(this.#follow(call, responses as AsyncIterable<Message>));
      }
    } catch (error) {
      this.#endUnhandled(short.values);
      short.fail(error);
    }
  }

  /** Runs before any of the body is read. */
  async #admit(context: CallContext): Promise<void> {
    const { world, recorder, authenticator, calls } = this.#parts;
    const connection = context.values.get(connectionKey);
    const call = new Call(context, ruleOf(context.method), world, recorder, connection?.socket.remoteAddress);
    context.values.set(callKey, call);
    try {
      await authorize(call, authenticator);
      const declared = Number(context.requestHeader.get("content-length"));
      if (declared > backstopBytes) throw this.#tooLarge(call);
      calls.add(call, connection);
    } catch (error) {
      this.#early.set(call, ConnectError.from(error));
      throw error;
    }
  }

  /** Covers what no interceptor sees: the raw body, and a request that never parses. */
  #around(handler: UniversalHandler): UniversalHandlerFn {
    const { method } = handler;
    const bytes = sizeLimitOf(method).bytes + envelopeBytes;
    return async (request) => {
      const values = (request.contextValues ?? createContextValues()).set(droppedKey, () => request.signal.aborted);
      const whole = request.body as AsyncIterable<Uint8Array>;
      const tooLarge = (): Error => this.#tooLarge(callOf({ values }));
      // The call's signal, which knows its deadline, exists only once the call is admitted.
      const inTime = { [Symbol.asyncIterator]: () => untilAborted(whole, callOf({ values }).signal) };
      const body = method.methodKind === "bidi_streaming" ? whole : upTo(bytes, inTime, tooLarge);
      const incoming = { signal: request.signal, body };
      const paced = method.methodKind === "unary" ? incoming : withPacedEnd(incoming, this.#endings);
      try {
        return await handler({ ...request, ...paced, contextValues: values });
      } finally {
        this.#endUnhandled(values);
      }
    };
  }

  #endUnhandled(values: ContextValues): void {
    const call = values.get(callKey);
    if (!call || call.handled) return;
    const unread = call.signal.aborted
      ? ConnectError.from(call.signal.reason)
      : new ConnectError("malformed request", Code.InvalidArgument);
    this.#end(call, this.#early.get(call) ?? unread);
  }

  #tooLarge(call: Call): ConnectError {
    const error = errorOf(sizeLimitOf(call.context.method).refusal, call.caller);
    this.#early.set(call, error);
    return error;
  }

  readonly #interceptor: Interceptor = (next) => async (request) => {
    const call = callOf({ values: request.contextValues });
    if (!request.stream) return this.#answer(call, request.message, () => next(request));
    const response = await this.#run(call, () => next({ ...request, message: this.#reviewed(call, request.message) }));
    return response.stream ? { ...response, message: this.#follow(call, response.message) } : response;
  };

  /** Runs the handler of a unary call, and ends the call. */
  async #answer<T>(call: Call, request: Message, handler: () => T | Promise<T>): Promise<T> {
    const response = await this.#run(call, () => {
      if ("wait" in request && request.wait) this.#parts.calls.letWait(call);
      return handler();
    });
    this.#end(call, undefined);
    return response;
  }

  async #run<T>(call: Call, handler: () => T | Promise<T>): Promise<T> {
    call.handled = true;
    try {
      // The body may have come long after the headers.
      const error =
        checkStanding(call, this.#parts.authenticator) ?? this.#lossOf(call, lineageOf(call.context.requestHeader));
      if (error) throw error;
      return await handler();
    } catch (error) {
      throw this.#fail(call, error);
    }
  }

  async *#reviewed<T>(call: Call, messages: AsyncIterable<T>): AsyncGenerator<T> {
    for await (const message of messages) {
      this.#parts.calls.review(call);
      yield message;
    }
  }

  async *#follow<T>(call: Call, messages: AsyncIterable<T>): AsyncGenerator<T> {
    // Execute first answers the requests that it has taken, and then gives its own reason for ending.
    const endsItself = call.context.method.methodKind === "bidi_streaming";
    let failed = false;
    let seen: Lineage | undefined;
    // The headers leave once, so they must not come to vouch for another cluster. Execute stamps each response.
    const loss = (): ConnectError | undefined => (seen && !endsItself ? this.#lossOf(call, seen) : undefined);
    try {
      for await (const message of endsItself ? messages : untilAborted(messages, call.signal)) {
        this.#parts.calls.review(call);
        if (!endsItself) call.signal.throwIfAborted();
        const lost = loss();
        if (lost) throw lost;
        seen ??= this.#stamp(call) ?? lineageOf(call.context.requestHeader);
        yield message;
      }
      call.signal.throwIfAborted();
    } catch (error) {
      failed = true;
      // A watch ends by itself when its cluster is replaced, with advice to list again that would not help.
      throw this.#fail(call, call.signal.aborted && !endsItself ? call.signal.reason : (loss() ?? error));
    } finally {
      if (!failed) this.#end(call, undefined);
    }
  }

  #fail(call: Call, error: unknown): ConnectError {
    const expected = error instanceof ConnectError || call.signal.aborted;
    if (!expected) {
      const fields = { traceId: traceIdOf(call.span.traceparent), stack: String((error as Error).stack) };
      call.world.log.error(fields, "a handler failed");
    }
    const failure = expected
      ? ConnectError.from(error, Code.Canceled)
      : new ConnectError("internal error", Code.Internal);
    this.#end(call, failure);
    return failure;
  }

  #end(call: Call, error: ConnectError | undefined): void {
    if (call.handled) this.#stamp(call);
    // A request that was cut short looks malformed, and a wait that was cut short looks refused.
    const dropped = error && call.context.values.get(droppedKey)();
    call.end(dropped ? droppedError : error);
    this.#parts.calls.remove(call);
  }

  #lossOf(call: Call, seen: Lineage): ConnectError | undefined {
    const refusal = checkHistory(this.#parts.lineage(), seen);
    return refusal && errorOf(refusal, call.caller);
  }

  /** Tells the caller which cluster answers, if that is known. */
  #stamp({ context }: Call): Lineage | undefined {
    const lineage = this.#parts.lineage();
    setLineage(context.responseHeader, lineage);
    return lineage.generation > 0n ? lineage : undefined;
  }
}
