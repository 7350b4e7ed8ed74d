import { Code, ConnectError } from "@connectrpc/connect";
import type { Share as ShareReport } from "@quorate/api/v1/roster";
import { Conditions } from "@quorate/runtime/conditions";
import type { Clock } from "@quorate/runtime/ports";
import { Share } from "@quorate/state";
import type { Authenticator } from "../identity/authenticator.ts";
import type { Call } from "./call.ts";
import type { Connections, PublicConnection } from "./connections.ts";
import { errorOf } from "./errors.ts";
import { checkStanding } from "./standing.ts";

const reviewMs = 500;

/**
 * The calls in progress, each charged to its actor. It ends a stream when its token no longer holds, and all streams
 * when the authority stops.
 */
export class OpenCalls {
  readonly #authenticator: Authenticator;
  readonly #conditions: Conditions;
  readonly #connections: Connections;
  /** One for each length of life, so that calls which stay cannot crowd out those that pass. */
  readonly #shares = {
    short: new Share("open calls", 5000),
    waiting: new Share("waiting calls", 20_000),
    streams: new Share("Execute streams", 10_000),
    watches: new Share("watches", 10_000),
  };
  readonly #calls = new Map<Call, { share: Share; readonly connection: PublicConnection | undefined }>();
  readonly #timer: NodeJS.Timeout;
  #stopping = false;

  constructor(authenticator: Authenticator, connections: Connections, clock: Clock) {
    this.#connections = connections;
    this.#authenticator = authenticator;
    this.#conditions = new Conditions(clock);
    this.#timer = setInterval(() => this.#reviewStreams(), reviewMs).unref();
    authenticator.onChange(() => this.#reviewStreams());
  }

  report(): ShareReport[] {
    return [...Object.values(this.#shares), this.#connections.share].map((share) => share.report());
  }

  /** Throws if there is no room for the call. */
  add(call: Call, connection: PublicConnection | undefined): void {
    if (this.#stopping && call.streaming) throw stoppingError();
    const { short, streams, watches } = this.#shares;
    const share = call.context.method.methodKind === "bidi_streaming" ? streams : call.streaming ? watches : short;
    const { actor } = call.caller;
    const urgent = call.rule.urgent === true;
    const full = share.check(actor, 1, urgent) ?? (connection && this.#connections.check(connection, actor, urgent));
    if (full) throw errorOf(full, call.caller);
    share.add(actor, 1);
    if (connection) this.#connections.callBegan(connection, actor);
    this.#calls.set(call, { share, connection });
    call.whenCallerGone((reason) => {
      // A call that we cut off is sent again to another authority, so it must not lose its place in a line.
      if (!this.#stopping) call.abort(reason);
      if (call.streaming) this.remove(call);
    });
  }

  /** Moves a unary call whose request asks to wait. Throws if there is no room for it. */
  letWait(call: Call): void {
    const held = this.#calls.get(call);
    if (!held) return;
    const { actor } = call.caller;
    const full = this.#shares.waiting.check(actor);
    if (full) throw errorOf(full, call.caller);
    held.share.add(actor, -1);
    held.share = this.#shares.waiting;
    held.share.add(actor, 1);
  }

  remove(call: Call): void {
    const held = this.#calls.get(call);
    if (!held) return;
    this.#calls.delete(call);
    held.share.add(call.caller.actor, -1);
    if (held.connection) this.#connections.callEnded(held.connection);
    this.#conditions.check();
  }

  /** Ends the streams, and waits for the other calls until the deadline. */
  async drain(deadline: number): Promise<void> {
    this.#stopping = true;
    clearInterval(this.#timer);
    for (const call of this.#calls.keys()) if (call.streaming) call.abort(stoppingError());
    await this.#conditions.until(() => this.#calls.size === 0, deadline);
  }

  /**
   * Aborts a call whose token no longer holds. Timers cannot be relied on for that before a message is handled: a process
   * that has stalled may read its sockets first.
   */
  review(call: Call): void {
    const error = call.signal.aborted ? undefined : checkStanding(call, this.#authenticator);
    if (error) call.abort(error);
  }

  #reviewStreams(): void {
    for (const call of this.#calls.keys()) if (call.streaming) this.review(call);
  }
}

function stoppingError(): ConnectError {
  return new ConnectError("the authority is stopping: call another, or again", Code.Unavailable);
}
