import { Code, ConnectError } from "@connectrpc/connect";
import { Conditions } from "@quorate/runtime/conditions";
import type { Clock } from "@quorate/runtime/ports";
import { refuse } from "@quorate/state";
import type { Authenticator } from "../identity/authenticator.ts";
import { invalidToken } from "./authorize.ts";
import type { Call } from "./call.ts";
import { errorOf } from "./errors.ts";

const maxOpenCalls = 20_000;
const reviewMs = 500;

/** The calls in progress. It ends a stream when its token no longer holds, and all streams when the authority stops. */
export class OpenCalls {
  readonly #authenticator: Authenticator;
  readonly #conditions: Conditions;
  readonly #calls = new Set<Call>();
  readonly #timer: NodeJS.Timeout;
  #stopping = false;

  constructor(authenticator: Authenticator, clock: Clock) {
    this.#authenticator = authenticator;
    this.#conditions = new Conditions(clock);
    this.#timer = setInterval(() => this.#reviewStreams(), reviewMs).unref();
    authenticator.onChange(() => this.#reviewStreams());
  }

  get stopping(): boolean {
    return this.#stopping;
  }

  /** Throws if there is no room for the call. */
  add(call: Call): void {
    if (this.#stopping && call.streaming) throw stoppingError();
    if (this.#calls.size >= maxOpenCalls) {
      throw errorOf(refuse("OVERLOADED", `this authority has ${maxOpenCalls} calls open: retry later`), call.caller);
    }
    this.#calls.add(call);
    const { signal } = call.context;
    const callerGone = (): void => {
      // A call that we cut off is sent again to another authority, so it must not lose its place in a line.
      if (!this.#stopping) call.abort(signal.reason);
      if (call.streaming) this.remove(call);
    };
    if (signal.aborted) callerGone();
    else signal.addEventListener("abort", callerGone);
  }

  remove(call: Call): void {
    this.#calls.delete(call);
    this.#conditions.check();
  }

  /** Ends the streams, and waits for the other calls until the deadline. */
  async drain(deadline: number): Promise<void> {
    this.#stopping = true;
    clearInterval(this.#timer);
    for (const call of this.#calls) if (call.streaming) call.abort(stoppingError());
    await this.#conditions.until(() => this.#calls.size === 0, deadline);
  }

  #reviewStreams(): void {
    for (const call of this.#calls) {
      if (!call.streaming || call.signal.aborted) continue;
      const standing = this.#authenticator.standing(call.principal);
      if (standing === "ended") call.abort(call.unauthenticated(invalidToken));
      if (standing === "changed")
        call.abort(new ConnectError("the token's grant changed: call again", Code.Unavailable));
    }
  }
}

function stoppingError(): ConnectError {
  return new ConnectError("the authority is stopping: call another, or again", Code.Unavailable);
}
