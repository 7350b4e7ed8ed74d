import type { DescMethod } from "@bufbuild/protobuf";
import { canceled, QuorateError } from "./errors.ts";
import { onAbort } from "./on-abort.ts";

/** Enough to keep an authority busy across a long round trip, and few enough for it to answer within a second. */
const maxInFlight = 256;
/** Several seconds' work. A call that asks to wait has the time for more. */
const maxQueued = { short: 5000, waiting: 100_000 };
/** By then a call that asks to wait has been taken in, and costs the authority nothing more. */
const intakeMs = 250;

interface Lane {
  inFlight: number;
  readonly queued: Set<() => void>;
}

/**
 * Holds a burst of unary calls back in the client, where a call that runs out of time is known not to have committed.
 * Each RPC has a lane of its own, and another for its calls that ask to wait, so that no kind delays another.
 */
export class UnaryQueue {
  readonly #lanes = { short: new Map<DescMethod, Lane>(), waiting: new Map<DescMethod, Lane>() };

  /** Resolves when the call may be sent, to a function to call once it has ended. */
  async enter(method: DescMethod, request: object, patienceMs: number, signal: AbortSignal): Promise<() => void> {
    const kind = "wait" in request && request.wait ? "waiting" : "short";
    const lane = this.#lanes[kind].get(method) ?? { inFlight: 0, queued: new Set() };
    this.#lanes[kind].set(method, lane);
    if (lane.queued.size >= maxQueued[kind]) throw overloaded(method, lane);
    if (lane.inFlight < maxInFlight) lane.inFlight++;
    else await turn(method, lane, patienceMs, signal);

    let left = false;
    const timer = kind === "waiting" ? setTimeout(leave, intakeMs) : undefined;
    function leave(): void {
      if (left) return;
      left = true;
      clearTimeout(timer);
      const [next] = lane.queued;
      if (next) next();
      else lane.inFlight--;
    }
    return leave;
  }
}

function turn(method: DescMethod, lane: Lane, patienceMs: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const end = (error?: QuorateError): void => {
      lane.queued.delete(end);
      clearTimeout(timer);
      forget();
      if (error) reject(error);
      else resolve();
    };
    const timer = setTimeout(() => end(overloaded(method, lane)), patienceMs);
    const forget = onAbort(signal, () => end(canceled(signal.reason)));
    lane.queued.add(end);
  });
}

function overloaded({ name }: DescMethod, { inFlight, queued }: Lane): QuorateError {
  const message = `${inFlight + queued.size} other unary ${name} calls are under way in this client: make fewer at once`;
  return new QuorateError("OVERLOADED", message, { retryable: true });
}
