import { setTimeout as sleep } from "node:timers/promises";
import { create, type DescMessage, type MessageInitShape, type MessageShape, toBinary } from "@bufbuild/protobuf";
import { ConnectError } from "@connectrpc/connect";
import type { Authorities, Authority } from "./authorities.ts";
import { detached } from "./bytes.ts";
import { fromAnswer, QuorateError, StreamRefused, unreachable } from "./errors.ts";
import { type Lineage, lineageOf } from "./lineage.ts";
import { onAbort } from "./on-abort.ts";
import { Discarded } from "./seen-history.ts";
import { wrongFieldIn } from "./wrong-field.ts";

export interface CallOptions {
  /** How long to try, over all attempts. Watches have no deadline. */
  readonly timeoutMs?: number | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Extra request headers, such as `traceparent`. */
  readonly headers?: Record<string, string> | Headers | undefined;
}

/** An authority answers at the deadline that it was given. Its refusal says more than a timeout would, so wait for it. */
export const answerGraceMs = 500;

/** An attempt with less time than this could only turn a clear refusal into an unknown outcome. */
export const minimumAttemptMs = 250;

export interface Failure {
  readonly error: QuorateError;
  /** The request may have taken effect. */
  readonly inDoubt: boolean;
}

/** Judges an error from a call that was sent when `asked` was the newest lineage. */
export function failureOf(thrown: unknown, authority: Authority, authorities: Authorities, asked: Lineage): Failure {
  if (thrown instanceof QuorateError) return { error: thrown, inDoubt: !(thrown instanceof Discarded) };
  const cause = ConnectError.from(thrown);
  const answer = fromAnswer(cause);
  if (!answer) return { error: unreachable(authority.url, cause.rawMessage), inDoubt: true };
  const outdated = authorities.admit(authority, lineageOf(cause.metadata), asked);
  return { error: outdated ?? answer, inDoubt: answer.reason === "OUTCOME_UNKNOWN" };
}

/** Whether to try again after the `failures`th failure in a row. Moves to the next authority if that could help. */
export function shouldRetry(
  error: QuorateError,
  failures: number,
  authority: Authority,
  authorities: Authorities,
): boolean {
  const retry = mayHelp(error, failures, authority, authorities);
  if (retry) authorities.report({ kind: "retry", url: authority.url, error, failures });
  return retry;
}

function mayHelp(error: QuorateError, failures: number, authority: Authority, authorities: Authorities): boolean {
  switch (error.reason) {
    case "AUTHORITY_UNREACHABLE":
      authorities.avoid(authority, error);
      return authorities.everAnswered || failures < authorities.count;
    case "NODE_UNREACHABLE":
      authorities.avoid(authority, error);
      return failures < authorities.count;
    case "CLUSTER_LOST":
      authorities.avoid(authority, error);
      return error.retryable || failures < authorities.count;
    case "NO_LEADER":
    case "OUTCOME_UNKNOWN":
      authorities.avoid(authority, error);
      return true;
    case "OVERLOADED":
      if (!(error instanceof StreamRefused)) return true;
      authorities.avoid(authority, error);
      return failures < authorities.count;
    case "UNAUTHENTICATED":
      return authorities.tokens.renewable;
    default:
      return false;
  }
}

/** Each authority gets one try with no pause. After that, pauses grow, with jitter to spread clients out. */
export function backoffMs(failures: number, authorities: Authorities): number {
  const rounds = failures - authorities.count;
  return rounds < 0 ? 0 : Math.min(10 * 2 ** rounds, 500) * (0.5 + Math.random() / 2);
}

/** Builds a request. One that cannot be encoded is refused here, where it is not mistaken for a broken connection. */
export function requestOf<I extends DescMessage>(
  schema: I,
  init: MessageInitShape<I>,
  options?: CallOptions,
): MessageShape<I> {
  const wrong = wrongFieldIn(schema, init, options);
  if (wrong) throw new QuorateError("INVALID_REQUEST", wrong);
  try {
    const request = { ...create(schema, init) };
    toBinary(schema, request);
    return detached(schema, request);
  } catch (cause) {
    throw new QuorateError("INVALID_REQUEST", ConnectError.from(cause).rawMessage, { cause });
  }
}

/** A controller that follows the given signals until it is itself aborted, which its owner must do. */
export function following(...signals: (AbortSignal | undefined)[]): AbortController {
  const controller = new AbortController();
  for (const signal of signals) {
    if (signal?.aborted) controller.abort(signal.reason);
    if (!signal || controller.signal.aborted) continue;
    const forget = onAbort(signal, () => controller.abort(signal.reason));
    onAbort(controller.signal, forget);
  }
  return controller;
}

/** Ends early, without an error, when the signal aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return sleep(Math.max(ms, 0), undefined, { signal }).catch(() => {});
}
