import { Code, ConnectError, createContextKey } from "@connectrpc/connect";
import { codeToString } from "@connectrpc/connect/protocol-connect";
import type { Span, World } from "@quorate/runtime/ports";
import type { CallContext } from "@quorate/short-path";
import { traceIdOf } from "@quorate/state";
import { anonymous, type Principal } from "../identity/principal.ts";
import type { Caller } from "../logic/authority.ts";
import { reasonOf } from "./errors.ts";
import type { Recorder } from "./recorder.ts";
import type { Rule } from "./rules.ts";

const defaultTimeoutMs = 30_000;
const longestTimeoutMs = 60 * 60 * 1000;
const longestMarginMs = 250;

const nobody: Principal = { name: anonymous, scopes: [], prefix: "", expiry: 0 };

export const callKey = createContextKey<Call | undefined>(undefined);

export function callOf({ values }: Pick<CallContext, "values">): Call {
  const call = values.get(callKey);
  if (call === undefined) throw new Error("a handler ran outside the gate");
  return call;
}

/** A little before the caller gives up, so that it gets our answer and not its own timeout. */
export function deadlineAfter(now: number, timeoutMs: number | undefined): number {
  if (timeoutMs === undefined) return now + defaultTimeoutMs;
  return now + Math.min(longestTimeoutMs, timeoutMs - Math.min(longestMarginMs, timeoutMs / 10));
}

/** One public call, from its headers to its end. */
export class Call {
  readonly context: CallContext;
  readonly rule: Rule;
  readonly span: Span;
  readonly world: World;
  readonly recorder: Recorder;
  /** The caller's address. */
  readonly #origin: string | undefined;
  readonly #started: number;
  readonly #abort = new AbortController();
  readonly #caller: { -readonly [Field in keyof Caller]: Caller[Field] };
  #principal = nobody;
  /** Its request was read, and given to the handler. */
  handled = false;

  constructor(context: CallContext, rule: Rule, world: World, recorder: Recorder, origin: string | undefined) {
    const { method } = context;
    const name = `${method.parent.typeName}/${method.name}`;
    this.context = context;
    this.rule = rule;
    this.world = world;
    this.recorder = recorder;
    this.#origin = origin;
    this.#started = world.clock.now();
    this.span = world.tracer.root(name, {
      traceparent: context.requestHeader.get("traceparent") ?? undefined,
      always: rule.command !== undefined,
      tracestate: context.requestHeader.get("tracestate") ?? undefined,
      attributes: { "rpc.system.name": context.protocolName === "connect" ? "connectrpc" : "grpc", "rpc.method": name },
    });
    const abort = this.#abort;
    this.#caller = {
      actor: anonymous,
      prefix: "",
      deadline: deadlineAfter(this.#started, context.timeoutMs()),
      traceparent: this.span.traceparent,
      // A controller makes its signal at the first use, and most writes never need one.
      get signal() {
        return abort.signal;
      },
    };
  }

  /** What the logic is told. */
  get caller(): Caller {
    return this.#caller;
  }

  get principal(): Principal {
    return this.#principal;
  }

  /** Aborts when the caller has gone and, for a stream, when its token or the authority ends. */
  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  get streaming(): boolean {
    return this.context.method.methodKind !== "unary";
  }

  identify(principal: Principal): void {
    this.#principal = principal;
    this.#caller.actor = principal.name;
    this.#caller.prefix = principal.prefix;
    this.span.set({ actor: principal.name });
  }

  whenCallerGone(listener: (reason: unknown) => void): void {
    const { context } = this;
    if (context.onAbort) context.onAbort(listener);
    else if (context.signal.aborted) listener(context.signal.reason);
    else context.signal.addEventListener("abort", () => listener(context.signal.reason));
  }

  abort(reason: unknown): void {
    this.#abort.abort(reason);
  }

  /** Records that the caller has no valid token, and gives the error to throw. Only the log is told the `cause`. */
  unauthenticated(message: string, cause = message): ConnectError {
    this.#recordDenial("unauthenticated", "no valid token", this.span.traceparent, cause);
    return new ConnectError(message, Code.Unauthenticated, { "www-authenticate": "Bearer" });
  }

  /** Records that the caller lacks a scope, and gives the error to throw. That scope is all that it reveals. */
  deny(scope: string, traceparent = this.span.traceparent): ConnectError {
    this.#recordDenial("permission_denied", `needs ${scope}`, traceparent);
    return new ConnectError(`this call needs the scope ${scope}`, Code.PermissionDenied);
  }

  end(error: ConnectError | undefined): void {
    const code = error ? codeToString(error.code) : "ok";
    const reason = error && reasonOf(error);
    const durationMs = this.streaming ? undefined : this.world.clock.now() - this.#started;
    this.recorder.ended(this.context.method.name, code, durationMs);
    if (reason) this.recorder.refused(reason);
    this.world.log.debug(
      {
        method: this.context.method.name,
        actor: this.#principal.name,
        code: reason ?? code,
        shortPath: this.context.shortPath ?? false,
        ms: Math.round(this.world.clock.now() - this.#started),
      },
      "call ended",
    );
    this.span.end(error && (reason ?? code));
  }

  #recordDenial(
    code: "unauthenticated" | "permission_denied",
    detail: string,
    traceparent: string,
    cause = detail,
  ): void {
    const command = this.rule.command ?? this.context.method.name;
    this.recorder.denied(
      code,
      { actor: this.#principal.name, command, detail, traceId: traceIdOf(traceparent) },
      this.#origin,
      cause,
    );
  }
}
