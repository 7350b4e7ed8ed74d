import { Code } from "@connectrpc/connect";
import { type ErrorReason, QuorateError } from "@quorate/client/errors";
import { CommanderError } from "commander";
import { print, progress } from "./output.ts";

export const exitStatus = { done: 0, failed: 1, usage: 2, outcomeUnknown: 3, leaseLost: 4 } as const;

/** Ends the command with one line and the given exit status. Any other error gives status 1. */
export class CliError extends Error {
  constructor(
    message: string,
    readonly status: number = exitStatus.failed,
    readonly reason = "",
  ) {
    super(message);
  }
}

export class UsageError extends CliError {
  constructor(message: string) {
    super(message, exitStatus.usage);
  }
}

/** Is reported as its cause is, with more fields under `--json`. */
export class DetailedError extends Error {
  constructor(
    cause: Error,
    readonly fields: object,
  ) {
    super(cause.message, { cause });
  }
}

export interface Failure {
  status: number;
  code: string;
  reason: string;
  message: string;
  traceId: string;
  /** Which condition, and which operation of a transaction, was refused. */
  condition?: number | undefined;
  operation?: number | undefined;
}

const statusOfReason: Partial<Record<ErrorReason, number>> = {
  OUTCOME_UNKNOWN: exitStatus.outcomeUnknown,
  LEASE_LOST: exitStatus.leaseLost,
};

function codeName(code: Code): string {
  return Code[code].replace(/\B[A-Z]/g, "_$&").toLowerCase();
}

export function describeFailure(error: unknown): Failure {
  if (error instanceof DetailedError) return { ...describeFailure(error.cause), ...error.fields };
  if (error instanceof QuorateError) {
    const { reason, message, traceId, condition, operation } = error;
    const status = statusOfReason[reason] ?? exitStatus.failed;
    return { status, code: codeName(error.code), reason, message, traceId, condition, operation };
  }
  const message = error instanceof Error ? error.message : String(error);
  const usage = { status: exitStatus.usage, code: codeName(Code.InvalidArgument), reason: "", traceId: "" };
  if (error instanceof CommanderError) {
    return { ...usage, message: message.replace(/^error: /, "").replace("\n(Did you", " (Did you") };
  }
  if (error instanceof UsageError) return { ...usage, message };
  const { status, reason } = error instanceof CliError ? error : { status: exitStatus.failed, reason: "" };
  return { status, code: codeName(Code.Unknown), reason, message, traceId: "" };
}

/** Prints the error as one line, or as JSON on standard output, and returns the exit status. */
export function reportFailure(error: unknown, json: boolean): number {
  if (error instanceof CommanderError && /^commander\.(help|helpDisplayed|version)$/.test(error.code)) {
    return error.exitCode === 0 ? exitStatus.done : exitStatus.usage;
  }
  const { status, ...failure } = describeFailure(error);
  if (json) {
    print(JSON.stringify(failure));
  } else {
    const trace = failure.traceId && ` (trace ${failure.traceId})`;
    progress(`error: ${failure.reason && `${failure.reason}: `}${failure.message}${trace}`);
  }
  return status;
}
