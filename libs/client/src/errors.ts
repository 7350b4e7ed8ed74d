import { Code, type ConnectError } from "@connectrpc/connect";
import { Reason, type Refusal, RefusalSchema } from "@quorate/api/v1/errors";

const codes: Record<Reason, Code> = {
  [Reason.UNSPECIFIED]: Code.Unknown,
  [Reason.INVALID_REQUEST]: Code.InvalidArgument,
  [Reason.IDEMPOTENCY_KEY_REUSED]: Code.InvalidArgument,
  [Reason.UNKNOWN_MEMBER]: Code.NotFound,
  [Reason.UNKNOWN_KEY]: Code.NotFound,
  [Reason.UNKNOWN_TOKEN]: Code.NotFound,
  [Reason.DUPLICATE_TOKEN]: Code.AlreadyExists,
  [Reason.DUPLICATE_MEMBER]: Code.AlreadyExists,
  [Reason.DUPLICATE_ADDRESS]: Code.AlreadyExists,
  [Reason.DUPLICATE_CONTROL_ENDPOINT]: Code.AlreadyExists,
  [Reason.DUPLICATE_CLUSTER]: Code.AlreadyExists,
  [Reason.NOT_BOOTSTRAPPED]: Code.FailedPrecondition,
  [Reason.IDENTITY_MISMATCH]: Code.FailedPrecondition,
  [Reason.LEARNER_NOT_READY]: Code.FailedPrecondition,
  [Reason.LAST_VOTER]: Code.FailedPrecondition,
  [Reason.QUORUM_AT_RISK]: Code.FailedPrecondition,
  [Reason.BELOW_TARGET]: Code.FailedPrecondition,
  [Reason.ZONE_AT_RISK]: Code.FailedPrecondition,
  [Reason.MEMBER_OWNS_KEYS]: Code.FailedPrecondition,
  [Reason.LEASE_HELD]: Code.FailedPrecondition,
  [Reason.STATIC_ROSTER]: Code.FailedPrecondition,
  [Reason.JOIN_DISABLED]: Code.FailedPrecondition,
  [Reason.UPGRADE_NEEDED]: Code.FailedPrecondition,
  [Reason.PRESENCE_ENDED]: Code.FailedPrecondition,
  [Reason.CONDITION_FAILED]: Code.Aborted,
  [Reason.CLUSTER_LOST]: Code.FailedPrecondition,
  [Reason.NEVER_LEADS]: Code.FailedPrecondition,
  [Reason.TRANSITION_IN_FLIGHT]: Code.Aborted,
  [Reason.STALE_ROSTER]: Code.Aborted,
  [Reason.STALE_EPOCH]: Code.Aborted,
  [Reason.REVISION_COMPACTED]: Code.OutOfRange,
  [Reason.LIMIT_EXCEEDED]: Code.ResourceExhausted,
  [Reason.OVERLOADED]: Code.ResourceExhausted,
  [Reason.NO_LEADER]: Code.Unavailable,
  [Reason.NODE_UNREACHABLE]: Code.Unavailable,
  [Reason.OUTCOME_UNKNOWN]: Code.DeadlineExceeded,
};

/** The status code that a reason travels under. */
export function codeOf(reason: Reason): Code {
  return codes[reason];
}

/** Failures for which no authority sends a `Refusal`. */
const localCodes = {
  UNAUTHENTICATED: Code.Unauthenticated,
  PERMISSION_DENIED: Code.PermissionDenied,
  AUTHORITY_UNREACHABLE: Code.Unavailable,
  CANCELED: Code.Canceled,
  LEASE_LOST: Code.Aborted,
} as const;

export type ErrorReason = keyof typeof Reason | keyof typeof localCodes;

export interface ErrorDetails {
  readonly code?: Code;
  readonly retryable?: boolean;
  readonly traceId?: string;
  readonly holder?: string;
  readonly epoch?: bigint;
  readonly condition?: number | undefined;
  readonly operation?: number | undefined;
  readonly idempotencyKey?: string;
  readonly cause?: unknown;
}

/** What every call throws. Each reason but OUTCOME_UNKNOWN means that the call did not commit. */
export class QuorateError extends Error {
  override readonly name = "QuorateError";
  readonly reason: ErrorReason;
  readonly code: Code;
  /** Whether the same call can succeed later. */
  readonly retryable: boolean;
  readonly traceId: string;
  /** With LEASE_HELD: who holds the lease. */
  readonly holder: string;
  /** With LEASE_HELD and STALE_EPOCH: the current epoch, or 0. With CONDITION_FAILED: the epoch or version found. */
  readonly epoch: bigint;
  /** Which of the request's conditions failed, and which of a transaction's operations, counting from 0. */
  readonly condition: number | undefined;
  readonly operation: number | undefined;
  /** With OUTCOME_UNKNOWN: the key to retry with. A batched call has none. */
  readonly idempotencyKey: string;

  constructor(reason: ErrorReason, message: string, details: ErrorDetails = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.reason = reason;
    this.code = details.code ?? (isLocal(reason) ? localCodes[reason] : codeOf(Reason[reason]));
    this.retryable = details.retryable ?? false;
    this.traceId = details.traceId ?? "";
    this.holder = details.holder ?? "";
    this.epoch = details.epoch ?? 0n;
    this.condition = details.condition;
    this.operation = details.operation;
    this.idempotencyKey = details.idempotencyKey ?? "";
  }
}

/** An authority has no room for this client's batch stream. It may still take unary calls. */
export class StreamRefused extends QuorateError {
  constructor({ reason, message, traceId }: QuorateError) {
    super(reason, message, { retryable: true, traceId });
  }
}

function isLocal(reason: ErrorReason): reason is keyof typeof localCodes {
  return reason in localCodes;
}

export function fromRefusal({ reason, message, ...details }: Refusal): QuorateError {
  // A newer authority may send a reason that this client has no name for.
  const name = (Reason[reason] ?? "UNSPECIFIED") as keyof typeof Reason;
  return new QuorateError(name, message, details);
}

/** What the authority said, or nothing if the error leaves the outcome open. */
export function fromAnswer(error: ConnectError): QuorateError | undefined {
  const [refusal] = error.findDetails(RefusalSchema);
  if (refusal) return fromRefusal(refusal);
  switch (error.code) {
    case Code.Unauthenticated:
      return new QuorateError("UNAUTHENTICATED", error.rawMessage);
    case Code.PermissionDenied:
      return new QuorateError("PERMISSION_DENIED", error.rawMessage);
    case Code.InvalidArgument:
      return new QuorateError("INVALID_REQUEST", error.rawMessage);
    case Code.ResourceExhausted:
      return new QuorateError("LIMIT_EXCEEDED", error.rawMessage);
    case Code.Unimplemented:
      return new QuorateError("UNSPECIFIED", `the server does not offer this call: ${error.rawMessage}`, {
        code: error.code,
      });
    default:
      return undefined;
  }
}

export function unreachable(url: string, problem: string): QuorateError {
  return new QuorateError("AUTHORITY_UNREACHABLE", `no answer from the authority at ${url}: ${problem}`, {
    retryable: true,
  });
}

export function canceled(cause?: unknown): QuorateError {
  return new QuorateError("CANCELED", "the call was canceled, or the client closed", { cause });
}

export function outcomeUnknown(last: QuorateError, idempotencyKey = ""): QuorateError {
  const next = idempotencyKey ? `retry with the idempotency key ${idempotencyKey}` : "read the state to find out";
  // An authority's advice is for callers that always have a key.
  const cause = last.message.replace(": retry with the same idempotency key", "");
  return new QuorateError("OUTCOME_UNKNOWN", `the change may or may not have committed (${cause}): ${next}`, {
    retryable: true,
    traceId: last.traceId,
    idempotencyKey,
    cause: last,
  });
}

/** For a batch of commands with no session. Only an authority from before presences finds that invalid, and another may serve it. */
export function fromSessionless(refusal: Refusal, url: string): QuorateError {
  const tooOld = refusal.reason === Reason.INVALID_REQUEST;
  return tooOld ? unreachable(url, "it is too old for presences: upgrade it") : fromRefusal(refusal);
}
