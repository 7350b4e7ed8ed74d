import { ConnectError } from "@connectrpc/connect";
import { Reason, type Refusal, RefusalSchema } from "@quorate/api/v1/errors";
import { codeOf } from "@quorate/client";
import { traceIdOf } from "@quorate/state";
import type { Caller, Refusable } from "../logic/authority.ts";

type Traced = Pick<Caller, "traceparent">;

export function withTraceId(refusal: Refusal, { traceparent }: Traced): Refusal {
  return { ...refusal, traceId: refusal.traceId || traceIdOf(traceparent) };
}

/** The one place where a refusal becomes an error. */
export function errorOf(refusal: Refusal, caller: Traced): ConnectError {
  const details = [{ desc: RefusalSchema, value: withTraceId(refusal, caller) }];
  return new ConnectError(refusal.message, codeOf(refusal.reason), undefined, details);
}

export function unwrap<T>({ value, refusal }: Refusable<T>, caller: Traced): T {
  if (refusal) throw errorOf(refusal, caller);
  return value;
}

/** The name of the reason in an error's refusal, if it has one. */
export function reasonOf(error: ConnectError): string | undefined {
  const [refusal] = error.findDetails(RefusalSchema);
  return refusal && Reason[refusal.reason];
}
