import { Code, ConnectError } from "@connectrpc/connect";
import { Reason, RefusalSchema } from "@quorate/api/v1/errors";
import { InvalidInput } from "@quorate/policy/input";
import type { ComponentChildren, VNode } from "preact";
import { TraceLink } from "./text.tsx";
import { inConsoleWords } from "./wording.ts";

export interface Failure {
  readonly message: string;
  /** The name of the refusal's reason, or empty if there was no refusal. */
  readonly reason: string;
  readonly traceId: string;
  readonly denied: boolean;
  /** If the call was a change, it may have committed. */
  readonly inDoubt: boolean;
  /** It comes of the moment, and is no verdict on the request. */
  readonly passing: boolean;
}

const passingReasons = [
  Reason.NO_LEADER,
  Reason.NODE_UNREACHABLE,
  Reason.OVERLOADED,
  Reason.OUTCOME_UNKNOWN,
  Reason.TRANSITION_IN_FLIGHT,
];

export function describeFailure(error: unknown): Failure {
  if (error instanceof InvalidInput) {
    return { message: error.message, reason: "", traceId: "", denied: false, inDoubt: false, passing: false };
  }
  const failure = ConnectError.from(error);
  const [refusal] = failure.findDetails(RefusalSchema);
  const denied = failure.code === Code.Unauthenticated || failure.code === Code.PermissionDenied;
  return {
    message:
      refusal || denied ? inConsoleWords(failure.rawMessage) : `The authority does not answer (${failure.rawMessage}).`,
    reason: refusal ? (Reason[refusal.reason] ?? "") : "",
    traceId: refusal?.traceId ?? "",
    denied,
    inDoubt: refusal ? refusal.reason === Reason.OUTCOME_UNKNOWN : !denied,
    passing: refusal ? passingReasons.includes(refusal.reason) : !denied,
  };
}

interface Props {
  readonly title: string;
  readonly failure: Failure;
  readonly children?: ComponentChildren;
}

export function FailureNotice({ title, failure, children }: Props): VNode {
  return (
    <div class="notice bad" role="alert">
      <p>
        <strong>{title}</strong> {failure.reason && <code>{failure.reason}</code>}
      </p>
      <p>{failure.message}</p>
      {failure.traceId && (
        <p>
          Trace <TraceLink traceId={failure.traceId} />
        </p>
      )}
      {children}
    </div>
  );
}
