import type { DescMessage, DescMethodServerStreaming, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { type Authorities, generationOf } from "./authorities.ts";
import { canceled, unreachable } from "./errors.ts";
import { backoffMs, type CallOptions, failureOf, following, pause, requestOf, shouldRetry } from "./retry.ts";

/** Moves the request past a response, so that sending it again continues from there. */
export type Advance<I extends DescMessage, O extends DescMessage> = (
  request: MessageShape<I>,
  response: MessageShape<O>,
) => void;

/**
 * Streams responses, and fails over. With `advance` the stream is endless: it resumes after any break, and ends
 * quietly when the caller aborts. Without, it is a download, which fails if it breaks after the first piece.
 */
export async function* callStreaming<I extends DescMessage, O extends DescMessage>(
  authorities: Authorities,
  method: DescMethodServerStreaming<I, O>,
  init: MessageInitShape<I>,
  options: CallOptions,
  advance?: Advance<I, O>,
): AsyncGenerator<MessageShape<O>, void> {
  const request = requestOf(method.input, init);
  const stopped = (): boolean => options.signal?.aborted === true || authorities.closed.aborted;
  const giveUpAt = advance ? Number.POSITIVE_INFINITY : performance.now() + (options.timeoutMs ?? 0);
  let started = false;
  for (let failures = 1; !stopped(); failures++) {
    const authority = authorities.current;
    const stop = following(options.signal, authorities.closed);
    try {
      await authority.calls.open();
      const { transport } = authority.calls;
      const answer = await transport.stream(method, stop.signal, undefined, options.headers, once(request));
      for await (const response of answer.message) {
        const outdated = authorities.admit(authority, generationOf(answer.header));
        if (outdated) throw outdated;
        started = true;
        failures = 1;
        advance?.(request, response);
        yield response;
      }
      if (!advance) return;
      throw unreachable(authority.url, "it ended the stream");
    } catch (thrown) {
      if (stopped()) break;
      const { error } = failureOf(thrown, authority, authorities);
      const resumable = advance !== undefined && started;
      const retry =
        shouldRetry(error, failures, authority, authorities) || (resumable && error.reason === "NODE_UNREACHABLE");
      if (!retry || (started && !advance) || performance.now() > giveUpAt) throw error;
      await pause(backoffMs(failures, authorities), stop.signal);
    } finally {
      stop.abort();
    }
  }
  if (!advance) throw canceled(options.signal?.reason);
}

async function* once<T>(value: T): AsyncGenerator<T> {
  yield value;
}
