import { Code, ConnectError } from "@connectrpc/connect";
import { Reason, RefusalSchema } from "@quorate/api/v1/errors";
import type { VNode } from "preact";
import { TraceLink } from "./text.tsx";

export interface Failure {
  readonly message: string;
  /** The name of the refusal's reason, or empty if there was no refusal. */
  readonly reason: string;
  readonly traceId: string;
  readonly denied: boolean;
  /** If the call was a change, it may have committed. */
  readonly inDoubt: boolean;
}

export function describeFailure(error: unknown): Failure {
  const failure = ConnectError.from(error);
  const [refusal] = failure.findDetails(RefusalSchema);
  const denied = failure.code === Code.Unauthenticated || failure.code === Code.PermissionDenied;
  return {
    message: refusal || denied ? failure.rawMessage : `The authority does not answer (${failure.rawMessage}).`,
    reason: refusal ? (Reason[refusal.reason] ?? "") : "",
    traceId: refusal?.traceId ?? "",
    denied,
    inDoubt: refusal ? refusal.reason === Reason.OUTCOME_UNKNOWN : !denied,
  };
}

export function FailureNotice({ title, failure }: { title: string; failure: Failure }): VNode {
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
    </div>
  );
}
