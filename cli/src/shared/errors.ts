import { Code, ConnectError } from "@connectrpc/connect";
import { codeToString } from "@connectrpc/connect/protocol-connect";
import { Reason, RefusalSchema } from "@quorate/api/v1/errors";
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

export interface Failure {
  status: number;
  code: string;
  reason: string;
  message: string;
  traceId: string;
}

export function describeFailure(error: unknown): Failure {
  if (error instanceof ConnectError) {
    const [refusal] = error.findDetails(RefusalSchema);
    return {
      status: refusal?.reason === Reason.OUTCOME_UNKNOWN ? exitStatus.outcomeUnknown : exitStatus.failed,
      code: codeToString(error.code),
      reason: refusal ? (Reason[refusal.reason] ?? "") : "",
      message: error.rawMessage,
      traceId: refusal?.traceId ?? "",
    };
  }
  const message = error instanceof Error ? error.message : String(error);
  const usage = { status: exitStatus.usage, code: codeToString(Code.InvalidArgument), reason: "", traceId: "" };
  if (error instanceof CommanderError) {
    return { ...usage, message: message.replace(/^error: /, "").replace("\n(Did you", " (Did you") };
  }
  if (error instanceof UsageError) return { ...usage, message };
  const { status, reason } = error instanceof CliError ? error : { status: exitStatus.failed, reason: "" };
  return { status, code: codeToString(Code.Unknown), reason, message, traceId: "" };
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
    const denied = /^(unauthenticated|permission_denied)$/.test(failure.code);
    const label = failure.reason || (denied ? failure.code : "");
    const trace = failure.traceId && ` (trace ${failure.traceId})`;
    progress(`error: ${label && `${label}: `}${failure.message}${trace}`);
  }
  return status;
}
