import type { Counter, Histogram } from "@opentelemetry/api";
import { latencyBuckets, type Runtime } from "@quorate/runtime";
import type { Attributes, Logger } from "@quorate/runtime/ports";
import type { Report } from "../audit/index.ts";

/** Tells the metrics, the log and the audit sink what became of requests. It passes on no message, and logs no address. */
export class Recorder {
  readonly #log: Logger;
  readonly #report: (report: Report) => void;
  readonly #requests: Counter;
  readonly #refusals: Counter;
  readonly #denials: Counter;
  readonly #duration: Histogram;

  constructor({ meter, log }: Pick<Runtime, "meter" | "log">, report: (report: Report) => void) {
    this.#log = log;
    this.#report = report;
    this.#requests = meter.createCounter("quorate_requests", {
      description: "Public calls that have ended, and requests answered on Execute streams, by method and status code",
    });
    this.#refusals = meter.createCounter("quorate_refusals", { description: "Refusals, by reason" });
    this.#denials = meter.createCounter("quorate_denials", { description: "Denials, by status code" });
    this.#duration = meter.createHistogram("quorate_request_duration_seconds", {
      description: "How long unary calls, and requests on Execute streams, took",
      advice: { explicitBucketBoundaries: latencyBuckets },
    });
    // A counter that first appears at 1 shows no increase.
    for (const code of ["unauthenticated", "permission_denied"]) this.#denials.add(0, { code });
  }

  ended(method: string, code: string, durationMs?: number): void {
    this.#requests.add(1, { method, code });
    if (durationMs !== undefined) this.#duration.record(durationMs / 1000, { method });
  }

  refused(reason: string): void {
    this.#refusals.add(1, { reason });
  }

  denied(
    code: "unauthenticated" | "permission_denied",
    denial: Required<Omit<Report, "result" | "target" | "origin">>,
    origin: string | undefined,
    cause: string,
  ): void {
    this.#denials.add(1, { code });
    this.#log.warn({ ...denial, cause }, "denied");
    this.#report({ ...denial, result: "denied", origin });
  }

  commandDone(fields: Attributes): void {
    this.#log.info(fields, "command done");
  }

  commandRefused(refusal: Required<Omit<Report, "result" | "origin">>): void {
    // Such a command may still commit, and then it has a record of its own.
    if (refusal.detail === "OUTCOME_UNKNOWN") {
      this.#log.warn(refusal, "command outcome unknown");
      return;
    }
    this.#log.info(refusal, "command refused");
    // Nodes that start before the bootstrap ask many times a second, which would bury the first real records.
    if (refusal.command === "join" && refusal.detail === "NOT_BOOTSTRAPPED") return;
    this.#report({ ...refusal, result: "refused" });
  }
}
