import type { DescMessage, DescMethodServerStreaming, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import type { Authorities } from "./authorities.ts";
import { streamFrom } from "./download.ts";
import { type QuorateError, unreachable } from "./errors.ts";
import { explainMissing } from "./later-methods.ts";
import { backoffMs, type CallOptions, following, pause, requestOf, shouldRetry } from "./retry.ts";
import { SecondOpinion } from "./second-opinion.ts";
import { Silence } from "./silence.ts";
import type { WatchPacing } from "./watch-pacing.ts";

/** An endless RPC. Its request has `heartbeats`, and its response `heartbeatMs`. */
export interface WatchKind<I extends DescMessage, O extends DescMessage> {
  readonly method: DescMethodServerStreaming<I, O>;
  /** Moves the request past a response, so that sending it again continues from there. */
  advance(request: MessageShape<I>, response: MessageShape<O>): void;
  /** Takes out what an older authority sends because it ignores part of the request. */
  narrow?(request: MessageShape<I>, response: MessageShape<O>): void;
  /** Whether the authority had no leader behind this response. */
  isStale?(response: MessageShape<O>): boolean;
}

/** Streams responses, resumes after any break or silence, and ends quietly when the caller aborts. */
export async function* watch<I extends DescMessage, O extends DescMessage>(
  authorities: Authorities,
  pacing: WatchPacing,
  kind: WatchKind<I, O>,
  init: MessageInitShape<I>,
  options: CallOptions,
): AsyncGenerator<MessageShape<O>, void> {
  const request = { ...requestOf(kind.method.input, init), heartbeats: true };
  const stopped = (): boolean => options.signal?.aborted === true || authorities.closed.aborted;
  const silence = new Silence();
  const opinion = new SecondOpinion(authorities);
  let started = false;
  for (let failures = 1; !stopped(); failures++) {
    const stream = following(authorities.closed);
    const wanted = following(options.signal);
    // One signal may end thousands of watches, and each stream takes work to end, here and at the authority.
    wanted.signal.addEventListener("abort", () => stream.signal.aborted || pacing.step().then(() => stream.abort()));
    await pacing.awaitOpening(stream.signal);
    const authority = authorities.current;
    const moveOn = (): void => {
      authorities.avoid(authority);
      stream.abort();
    };
    try {
      if (stopped()) break;
      silence.beginStream(authority, moveOn);
      const attempt = { ...options, signal: stream.signal };
      for await (const response of streamFrom(authority, authorities, kind.method, request, attempt)) {
        const { heartbeatMs } = response as { heartbeatMs?: number };
        silence.heard(heartbeatMs);
        pacing.answered(stream.signal);
        if (heartbeatMs === undefined) {
          if (kind.isStale) await opinion.review(kind.isStale(response), stream);
          await pacing.step();
          if (stream.signal.aborted || stopped()) break;
          started = true;
          failures = 1;
          kind.advance(request, response);
          kind.narrow?.(request, response);
          yield response;
        }
        silence.listen();
      }
      throw unreachable(authority.url, "it ended the stream");
    } catch (thrown) {
      silence.stop();
      // Whoever aborted the stream has chosen where to go next, if anywhere.
      if (stream.signal.aborted || stopped()) continue;
      const error = explainMissing(authorities.explain(thrown as QuorateError, authority), kind.method, authority);
      const retry =
        shouldRetry(error, failures, authority, authorities) || (started && error.reason === "NODE_UNREACHABLE");
      if (!retry) throw error;
      await pause(backoffMs(failures, authorities), stream.signal);
    } finally {
      stream.abort();
      wanted.abort();
    }
  }
}
