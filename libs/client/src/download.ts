import type { DescMessage, DescMethodServerStreaming, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import type { Authorities, Authority } from "./authorities.ts";
import { canceled, type QuorateError } from "./errors.ts";
import { lineageOf, setLineage } from "./lineage.ts";
import { backoffMs, type CallOptions, failureOf, following, pause, requestOf, shouldRetry } from "./retry.ts";

/** One stream, at one authority. It throws only `QuorateError`. */
export async function* streamFrom<I extends DescMessage, O extends DescMessage>(
  authority: Authority,
  authorities: Authorities,
  method: DescMethodServerStreaming<I, O>,
  request: MessageShape<I>,
  options: CallOptions,
): AsyncGenerator<MessageShape<O>, void> {
  const asked = authorities.history.newest;
  try {
    const headers = new Headers(options.headers);
    setLineage(headers, asked);
    await authority.calls.open();
    const answer = await authority.calls.transport.stream(method, options.signal, undefined, headers, once(request));
    const shown = lineageOf(answer.header);
    for await (const response of answer.message) {
      const outdated = authorities.admit(authority, shown, asked);
      if (outdated) throw outdated;
      yield response;
    }
  } catch (thrown) {
    throw failureOf(thrown, authority, authorities, asked).error;
  }
}

/** A stream that has an end. It fails over until the first piece, and fails if it breaks after that. */
export async function* download<I extends DescMessage, O extends DescMessage>(
  authorities: Authorities,
  method: DescMethodServerStreaming<I, O>,
  init: MessageInitShape<I>,
  options: CallOptions,
): AsyncGenerator<MessageShape<O>, void> {
  const request = requestOf(method.input, init);
  const stopped = (): boolean => options.signal?.aborted === true || authorities.closed.aborted;
  const giveUpAt = performance.now() + (options.timeoutMs ?? 0);
  let started = false;
  for (let failures = 1; !stopped(); failures++) {
    const authority = authorities.current;
    const stop = following(options.signal, authorities.closed);
    try {
      const attempt = { ...options, signal: stop.signal };
      for await (const piece of streamFrom(authority, authorities, method, request, attempt)) {
        started = true;
        yield piece;
      }
      return;
    } catch (thrown) {
      if (stopped()) break;
      const error = authorities.explain(thrown as QuorateError, authority);
      if (!shouldRetry(error, failures, authority, authorities) || started || performance.now() > giveUpAt) throw error;
      await pause(backoffMs(failures, authorities), stop.signal);
    } finally {
      stop.abort();
    }
  }
  throw canceled(options.signal?.reason);
}

async function* once<T>(value: T): AsyncGenerator<T> {
  yield value;
}
