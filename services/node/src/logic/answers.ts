import type { Answer } from "@quorate/api/internal/v1/control";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Result } from "@quorate/api/v1/ownership";

export type Reply = Answer["kind"];

const value = { $typeName: "quorate.internal.v1.Nothing" } as const;

export const retry: Reply = { case: "retry", value };
export const unknown: Reply = { case: "unknown", value };
export const nothing: Reply = { case: "nothing", value };

export function refused(refusal: Refusal): Reply {
  return { case: "refusal", value: refusal };
}

export function withResults(results: Result[]): Reply {
  return { case: "results", value: { $typeName: "quorate.internal.v1.Results", results } };
}
