import type { Pacer } from "./pacer.ts";

interface Incoming<Piece> {
  readonly signal: AbortSignal;
  readonly body: AsyncIterable<Piece>;
}

/**
 * Lets a handler hear only in its turn that the caller has gone. Ending a call costs as much as starting it, and one
 * connection that breaks can end thousands.
 */
export function withPacedEnd<Piece>({ signal, body }: Incoming<Piece>, pacer: Pacer): Incoming<Piece> {
  const paced = new AbortController();
  const abort = (): void => pacer.add("", () => paced.abort(signal.reason));
  if (signal.aborted) paced.abort(signal.reason);
  else signal.addEventListener("abort", abort);

  const chunks = body[Symbol.asyncIterator]();
  const failInTurn = (error: unknown): Promise<never> => new Promise((_, reject) => pacer.add("", () => reject(error)));
  const iterator = {
    next: () => chunks.next().catch(failInTurn),
    return: chunks.return?.bind(chunks),
    throw: chunks.throw?.bind(chunks),
  };
  return { signal: paced.signal, body: { [Symbol.asyncIterator]: () => iterator } };
}
