import { QuorateError } from "../errors.ts";
import { onAbort } from "../on-abort.ts";

/** What the lease logic needs of time, so that the simulator can run it. */
export interface LeaseClock {
  /** Milliseconds on a monotonic clock. */
  now(): number;
  /** Runs once after a delay, unless the function returned cancels it. In the `background`, the process may exit first. */
  after(ms: number, run: () => void, background?: boolean): () => void;
}

/** What a caller asks for. */
export interface Terms {
  readonly name: string;
  readonly holder: string;
  readonly ttl: number;
  readonly grace: number;
  readonly wait: boolean;
  readonly value?: Uint8Array | undefined;
  /** Set for a permit. */
  readonly limit?: number | undefined;
  /** Ends the wait. */
  readonly signal: AbortSignal | undefined;
  /** Called at most once, before anyone else can be granted the lease. */
  onLost(why: string, cause?: QuorateError): void;
}

/** A lease that is being kept alive. */
export interface Hold {
  readonly epoch: bigint;
  /** Milliseconds until the work must be told to stop, if no further renewal succeeds. */
  left(): number;
  /** Resolves once the lease is released, or after this long. Never rejects. */
  release(patienceMs: number): Promise<void>;
}

/** The share of `ttl` that a holder relies on. The rest covers clock drift and late timers. */
const trusted = 0.9;

/** How long work may go on after a renewal was sent. */
export function workingMs({ ttl, grace }: Pick<Terms, "ttl" | "grace">): number {
  return ttl * trusted - grace;
}

export function checkTiming({ ttl, grace }: Pick<Terms, "ttl" | "grace">): void {
  if (Number.isSafeInteger(Math.ceil(ttl)) && Number.isFinite(ttl) && grace >= 0 && grace <= ttl / 2) return;
  throw new QuorateError("INVALID_REQUEST", "ttl must be a number of milliseconds, and grace at most half of it");
}

export const retryMs = 100;

export function notRenewed(lastError: QuorateError | undefined): string {
  return `it was not renewed in time${lastError ? ` (${lastError.message})` : ""}`;
}

/** The cluster or the way to it is down, which a caller who waits in line sits out. */
export function isOutage({ reason }: QuorateError): boolean {
  return reason === "NO_LEADER" || reason === "OUTCOME_UNKNOWN" || reason === "AUTHORITY_UNREACHABLE";
}

/** No authority has the cluster that granted the lease, so another cluster may grant it at any moment. */
export function isLostForGood({ reason, retryable }: QuorateError): boolean {
  return reason === "CLUSTER_LOST" && !retryable;
}

/** Resolves when the work does, or after this long, or when the signal aborts. */
export function atMost(clock: LeaseClock, ms: number, work?: Promise<unknown>, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      cancel();
      forget?.();
      resolve();
    };
    const cancel = Number.isFinite(ms) ? clock.after(ms, end) : () => {};
    const forget = signal && onAbort(signal, end);
    if (signal?.aborted) end();
    work?.then(end, end);
  });
}
