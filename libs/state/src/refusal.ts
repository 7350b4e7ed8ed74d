import { Reason, type Refusal } from "@quorate/api/v1/errors";

export type ReasonName = Exclude<keyof typeof Reason, "UNSPECIFIED">;

const retryable: ReadonlySet<ReasonName> = new Set([
  "NOT_BOOTSTRAPPED",
  "LEARNER_NOT_READY",
  "QUORUM_AT_RISK",
  "TRANSITION_IN_FLIGHT",
  "OVERLOADED",
  "NO_LEADER",
  "NODE_UNREACHABLE",
  "OUTCOME_UNKNOWN",
]);

export function refuse(reason: ReasonName, message: string): Refusal {
  return {
    $typeName: "quorate.v1.Refusal",
    reason: Reason[reason],
    message,
    retryable: retryable.has(reason),
    traceId: "",
    holder: "",
    epoch: 0n,
  };
}

export function isRefusal(value: object | undefined): value is Refusal {
  return value !== undefined && "$typeName" in value && value.$typeName === "quorate.v1.Refusal";
}
