import { randomUUID } from "node:crypto";
import type { DescMessage, DescMethod, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { MembershipService } from "@quorate/api/v1/membership";
import { operations } from "@quorate/state/operations";
import type { Authorities, Authority } from "./authorities.ts";
import { canceled, type ErrorReason, outcomeUnknown, type QuorateError, unreachable } from "./errors.ts";
import { explainMissing } from "./later-methods.ts";
import { lineageOf, setLineage } from "./lineage.ts";
import { onAbort } from "./on-abort.ts";
import {
  answerGraceMs,
  backoffMs,
  type CallOptions,
  type Failure,
  failureOf,
  following,
  minimumAttemptMs,
  pause,
  requestOf,
  shouldRetry,
} from "./retry.ts";

/** These come from applying the command, and are stored under its key like any receipt. With a key, they end all doubt. */
const verdicts: ReadonlySet<ErrorReason> = new Set(["LEASE_HELD", "STALE_EPOCH", "UNKNOWN_KEY", "CONDITION_FAILED"]);

const keylessChanges: ReadonlySet<DescMethod> = new Set(
  Object.values(operations).flatMap((operation) =>
    "command" in operation && !operation.method.input.field.idempotencyKey ? [operation.method] : [],
  ),
);

/** Makes one call, over as many attempts and authorities as its deadline allows. */
export async function callUnary<I extends DescMessage, O extends DescMessage>(
  authorities: Authorities,
  method: DescMethodUnary<I, O>,
  init: MessageInitShape<I>,
  options: CallOptions & { readonly timeoutMs: number },
): Promise<MessageShape<O>> {
  const request = requestOf(method.input, init, options);
  const key = ensureIdempotencyKey(request);
  const deadline = performance.now() + options.timeoutMs;
  const stop = following(options.signal, authorities.closed);
  const timer = setTimeout(() => stop.abort("timed out"), options.timeoutMs + answerGraceMs);

  async function attempt(authority: Authority): Promise<Failure | { response: MessageShape<O> }> {
    try {
      await untilAborted(authority.calls.open(), stop.signal);
    } catch (error) {
      return { error: error as QuorateError, inDoubt: false };
    }
    if (stop.signal.aborted) return { error: unreachable(authority.url, "timed out"), inDoubt: false };
    const headers = new Headers(options.headers);
    headers.set("grpc-timeout", grpcTimeout(deadline - performance.now()));
    const asked = authorities.history.newest;
    setLineage(headers, asked);
    try {
      const answer = await authority.calls.transport.unary(method, stop.signal, undefined, headers, request);
      const outdated = authorities.admit(authority, lineageOf(answer.header), asked);
      if (outdated) throw outdated;
      return { response: answer.message };
    } catch (error) {
      return failureOf(error, authority, authorities, asked);
    }
  }

  let leaveQueue: (() => void) | undefined;
  try {
    // The rest of its time is for the attempts, since one that is cut short has an unknown outcome.
    const patienceMs = options.timeoutMs * 0.75;
    if (!stop.signal.aborted) leaveQueue = await authorities.unary.enter(method, request, patienceMs, stop.signal);
    let inDoubt = false;
    let error = canceled();
    for (let failures = 1; !stop.signal.aborted; failures++) {
      const authority = authorities.current;
      const outcome = await attempt(authority);
      if ("response" in outcome) return outcome.response;
      error = explainMissing(authorities.explain(outcome.error, authority), method, authority);
      if (key !== undefined && verdicts.has(error.reason)) throw error;
      inDoubt ||= outcome.inDoubt && (key !== undefined || keylessChanges.has(method));
      if (options.signal?.aborted || forbidsFounding(outcome.error, method)) break;
      if (!shouldRetry(error, failures, authority, authorities) && !(inDoubt && isBusy(error))) break;
      const wait = backoffMs(failures, authorities);
      if (performance.now() + wait + minimumAttemptMs >= deadline) break;
      await pause(wait, stop.signal);
    }
    if (options.signal?.aborted || authorities.closed.aborted) error = canceled(options.signal?.reason);
    throw inDoubt ? outcomeUnknown(error, key) : error;
  } finally {
    leaveQueue?.();
    clearTimeout(timer);
    stop.abort("ended");
  }
}

/** Resolves early when the signal aborts. */
function untilAborted(work: Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => void work.then(resolve, reject).finally(onAbort(signal, resolve)));
}

/** The next authority may not know of the earlier cluster, and would found the new one. */
function forbidsFounding(error: QuorateError, method: DescMethod): boolean {
  return error.reason === "CLUSTER_LOST" && method === MembershipService.method.bootstrap;
}

/** The transition in the way may be the very one that an earlier attempt started. */
function isBusy(error: QuorateError): boolean {
  return error.reason === "TRANSITION_IN_FLIGHT";
}

/** Gives a change its key, and returns it. Reads and dry runs have none. */
function ensureIdempotencyKey(request: object): string | undefined {
  if (!("idempotencyKey" in request) || ("dryRun" in request && request.dryRun)) return undefined;
  request.idempotencyKey ||= randomUUID();
  return String(request.idempotencyKey);
}

/** The header takes at most eight digits. */
function grpcTimeout(ms: number): string {
  return ms < 1e7 ? `${Math.max(Math.ceil(ms), 1)}m` : `${Math.floor(ms / 1000)}S`;
}
