import type { DescService } from "@bufbuild/protobuf";
import {
  Code,
  ConnectError,
  type ConnectRouter,
  createConnectRouter,
  createContextKey,
  createContextValues,
  type HandlerContext,
  type Interceptor,
  type ServiceImpl,
} from "@connectrpc/connect";
import type { UniversalHandler, UniversalHandlerFn } from "@connectrpc/connect/protocol";
import { type Lineage, lineageOf, setLineage } from "@quorate/client/lineage";
import type { World } from "@quorate/runtime/ports";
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

/** Connect refuses a message that declares more than this by itself, with no `Refusal` detail. */
const backstopBytes = 16 * 1024 * 1024;

export const connectionKey = createContextKey<PublicConnection | undefined>(undefined);
/** Aborts when the caller drops the request. A handler's own signal also aborts when the call ends. */
const droppedKey = createContextKey<AbortSignal | undefined>(undefined);
const droppedError = new ConnectError("the caller dropped the call", Code.Canceled);

/** The way in for every public call: authorize, limit the size, run the handler, and record the end. */
export class Gate {
  readonly #parts: GateParts;
  readonly #endings: Pacer;
  /** Why a call ended before it reached its handler, where we know. */
  readonly #early = new WeakMap<Call, ConnectError>();

  constructor(parts: GateParts) {
    this.#parts = parts;
    this.#endings = new Pacer(parts.world.clock);
  }

  serve<T extends DescService>(router: ConnectRouter, service: T, implementation: ServiceImpl<T>): void {
    for (const method of service.methods) {
      ruleOf(method);
      const options = {
        requestGate: (context: HandlerContext) => this.#admit(context),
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

  /** Runs before any of the body is read. */
  async #admit(context: HandlerContext): Promise<void> {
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
      const values = (request.contextValues ?? createContextValues()).set(droppedKey, request.signal);
      const whole = request.body as AsyncIterable<Uint8Array>;
      const tooLarge = (): Error => this.#tooLarge(callOf({ values }));
      const body = method.methodKind === "bidi_streaming" ? whole : upTo(bytes, whole, tooLarge);
      const incoming = { signal: request.signal, body };
      const paced = method.methodKind === "unary" ? incoming : withPacedEnd(incoming, this.#endings);
      try {
        return await handler({ ...request, ...paced, contextValues: values });
      } finally {
        const call = values.get(callKey);
        if (call && !call.handled) {
          this.#end(call, this.#early.get(call) ?? new ConnectError("malformed request", Code.InvalidArgument));
        }
      }
    };
  }

  #tooLarge(call: Call): ConnectError {
    const error = errorOf(sizeLimitOf(call.context.method).refusal, call.caller);
    this.#early.set(call, error);
    return error;
  }

  readonly #interceptor: Interceptor = (next) => async (request) => {
    const call = callOf({ values: request.contextValues });
    call.handled = true;
    try {
      // The body may have come long after the headers.
      const error = checkStanding(call, this.#parts.authenticator) ?? this.#lossOf(call, lineageOf(request.header));
      if (error) throw error;
      if (!request.stream && "wait" in request.message && request.message.wait) this.#parts.calls.letWait(call);
      const response = await next(
        request.stream ? { ...request, message: this.#reviewed(call, request.message) } : request,
      );
      if (response.stream) return { ...response, message: this.#follow(call, response.message) };
      this.#end(call, undefined);
      return response;
    } catch (error) {
      throw this.#fail(call, error);
    }
  };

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
    const dropped = error && call.context.values.get(droppedKey)?.aborted;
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
