import { create } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { type ExecuteRequest, type ExecuteResponse, ExecuteResponseSchema } from "@quorate/api/v1/ownership";
import type { Authority } from "../logic/authority.ts";
import type { Call } from "./call.ts";
import { errorOf } from "./errors.ts";
import { executeRequest } from "./execute-request.ts";
import { ownershipLimit } from "./size-limit.ts";

/** With this many requests taken and not yet answered, the stream is not read. */
const maxInFlight = 128;
/** How long a stream that must end waits for the requests that it has taken. */
const finishMs = 1000;

/** Wakes the one loop that waits on it. */
class Bell {
  #wake: (() => void) | undefined;

  wait(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  ring(): void {
    this.#wake?.();
    this.#wake = undefined;
  }
}

/** Runs a stream's requests side by side, and yields each response as it is ready. */
export async function* execute(
  authority: Authority,
  requests: AsyncIterable<ExecuteRequest>,
  call: Call,
): AsyncGenerator<ExecuteResponse> {
  /** Each with what to do once it has left. */
  const ready: { readonly response: ExecuteResponse; readonly sent: () => void }[] = [];
  const [news, room] = [new Bell(), new Bell()];
  let inFlight = 0;
  let ending: { readonly error?: unknown } | undefined;
  let overdue = false;
  let cancelTimer = (): void => {};

  const attendance = authority.attend(call.caller, (told) => {
    const { clusterId, generation } = authority.known();
    return new Promise((sent) => push(create(ExecuteResponseSchema, { news: told, clusterId, generation }), sent));
  });

  function push(response: ExecuteResponse, sent: () => void): void {
    ready.push({ response, sent });
    news.ring();
  }

  function answered(): void {
    inFlight -= 1;
    room.ring();
  }

  function end(error?: unknown): void {
    if (ending?.error !== undefined) return;
    ending = { error };
    // This authority ends a stream as unavailable when it stops, or when the client must show its token again.
    if (error instanceof ConnectError && error.code === Code.Unavailable) attendance.stop();
    else attendance.leave();
    for (const { response, sent } of ready) if (response.news) sent();
    if (error !== undefined) {
      cancelTimer = call.world.clock.after(finishMs, () => {
        overdue = true;
        news.ring();
      });
    }
    news.ring();
    room.ring();
  }

  async function read(): Promise<void> {
    for await (const request of requests) {
      if (ending) return;
      inFlight += 1;
      executeRequest(authority, request, call).then((response) => {
        attendance.saw(response.results);
        push(response, answered);
      }, end);
      while (inFlight >= maxInFlight && !ending) await room.wait();
    }
  }

  call.signal.throwIfAborted();
  call.signal.addEventListener("abort", () => end(call.signal.reason));
  read().then(end, (error: unknown) => end(explain(error, call)));
  try {
    while (!ending || inFlight > 0) {
      const next = ready[0];
      if (next) {
        yield next.response;
        ready.shift();
        next.sent();
      } else if (overdue) {
        // A denial or a refusal here would say that the unanswered requests did not commit.
        throw new ConnectError("the stream ended with requests unanswered: send them again", Code.Unavailable);
      } else {
        await news.wait();
      }
    }
    if (ending.error !== undefined) throw ending.error;
  } finally {
    end();
    cancelTimer();
    ending = { error: "ended" };
  }
}

function explain(error: unknown, call: Call): ConnectError {
  const failure = ConnectError.from(error, Code.Canceled);
  return failure.code === Code.ResourceExhausted ? errorOf(ownershipLimit.refusal, call.caller) : failure;
}
