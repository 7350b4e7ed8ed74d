import { setTimeout as sleep } from "node:timers/promises";

export interface Patience {
  timeoutMs?: number;
  intervalMs?: number;
  /** Names the condition in the error. */
  what?: string;
  /** Ends the wait with its reason. */
  signal?: AbortSignal | undefined;
}

/** Polls until `check` neither throws nor returns false, and resolves to its result. Undefined counts as success. */
export async function eventually<T>(
  check: () => T | Promise<T>,
  { timeoutMs = 30_000, intervalMs = 50, what, signal }: Patience = {},
): Promise<Exclude<T, false>> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    signal?.throwIfAborted();
    let cause: unknown;
    try {
      const result = await check();
      if (result !== false) return result as Exclude<T, false>;
    } catch (error) {
      cause = error;
    }
    if (performance.now() > deadline) {
      const last = cause instanceof Error ? `: ${cause.message}` : "";
      throw new Error(`gave up after ${timeoutMs / 1000} s of waiting for ${what ?? check}${last}`, { cause });
    }
    await sleep(intervalMs);
  }
}
