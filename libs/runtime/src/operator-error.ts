import { getSystemErrorMap } from "node:util";

/** A fault that the operator can fix. Its message is one line, and is shown without a stack. */
export class OperatorError extends Error {
  override readonly name = "OperatorError";
}

/** The cause of an error in a few words, such as "permission denied", without Node's call and path. */
export function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { errno } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? error.message;
}
