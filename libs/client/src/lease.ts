import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { QuorateError } from "./errors.ts";
import { following, pause } from "./retry.ts";
import type { OwnershipCalls } from "./services.ts";

export interface LeaseOptions {
  /** In milliseconds: how long the lease outlives its last renewal. At least 1,000. */
  readonly ttl: number;
  /** The default is the host name and process ID. */
  readonly holder?: string | undefined;
  /** Wait in line for as long as it takes, which is the default. With `false`, a held lease gives LEASE_HELD. */
  readonly wait?: boolean | undefined;
  /** In milliseconds: how long the work needs to stop. The signal aborts that much earlier. At most half of `ttl`. */
  readonly grace?: number | undefined;
  /** Ends the wait, or asks the work to stop. The lease is kept until the work returns. */
  readonly signal?: AbortSignal | undefined;
}

export interface HeldLease {
  /** The fencing token. Send it with each write to the resource that the lease guards. */
  readonly epoch: bigint;
  /** Aborts when the work must stop. */
  readonly signal: AbortSignal;
  /** Milliseconds until the lease could expire, if no further renewal succeeds. */
  remaining(): number;
}

interface Grant {
  readonly epoch: bigint;
  /** When the request that last gave the lease its full time was first sent. */
  readonly since: number;
}

/** The share of `ttl` that a holder relies on. The rest covers clock drift and late timers. */
const trusted = 0.9;
/** One place in line lasts this long, which is within the time for which its idempotency key is remembered. */
const turnMs = 10 * 60_000;
const retryMs = 100;

export async function withLease<T>(
  calls: OwnershipCalls,
  closed: AbortSignal,
  name: string,
  options: LeaseOptions,
  work: (lease: HeldLease) => T | Promise<T>,
): Promise<T> {
  const { ttl, grace = 0 } = options;
  if (!(Number.isFinite(ttl) && grace >= 0 && grace <= ttl / 2)) {
    throw new QuorateError("INVALID_REQUEST", "ttl must be a number of milliseconds, and grace at most half of it");
  }
  const workingMs = ttl * trusted - grace;
  let { epoch, since } = await acquire(calls, name, options, workingMs / 3);

  const stop = following(options.signal);
  const held = new AbortController();
  let lost: QuorateError | undefined;
  function lose(why: string, cause?: unknown): void {
    if (held.signal.aborted) return;
    lost = new QuorateError("LEASE_LOST", `lost the lease ${JSON.stringify(name)}: ${why}`, { cause });
    held.abort();
    stop.abort(lost);
  }

  let lastError: QuorateError | undefined;
  const expire = (): void => lose(`it was not renewed in time${lastError ? ` (${lastError.message})` : ""}`, lastError);
  const left = (): number => since + workingMs - performance.now();
  let expiry = setTimeout(expire, left());
  const onClose = (): void => lose("the client was closed");
  closed.addEventListener("abort", onClose);

  async function keepRenewing(): Promise<void> {
    for (;;) {
      await pause(lastError ? retryMs : since + workingMs / 3 - performance.now(), held.signal);
      if (held.signal.aborted) return;
      const sent = performance.now();
      try {
        await calls.renewLease({ name, epoch }, { timeoutMs: left() });
        if (held.signal.aborted) return;
        since = sent;
        lastError = undefined;
        clearTimeout(expiry);
        expiry = setTimeout(expire, left());
      } catch (error) {
        lastError = error as QuorateError;
        if (isGone(lastError)) lose(lastError.message, lastError);
      }
    }
  }

  void keepRenewing();
  try {
    const remaining = (): number => Math.max(left() + grace, 0);
    const result = await work({ epoch, signal: stop.signal, remaining });
    // Work that blocked the event loop has kept the timer from firing.
    if (left() < 0) expire();
    if (lost) throw lost;
    return result;
  } catch (error) {
    throw lost ?? error;
  } finally {
    held.abort();
    stop.abort();
    clearTimeout(expiry);
    closed.removeEventListener("abort", onClose);
    // A release that fails costs the next holder only the wait for expiry, so it is not worth waiting longer than that.
    const timeoutMs = lost ? 500 : Math.min(ttl, 5000);
    await calls.releaseLease({ name, epoch }, { timeoutMs }).catch(() => {});
  }
}

function isGone({ reason }: QuorateError): boolean {
  return reason === "STALE_EPOCH" || reason === "UNKNOWN_KEY";
}

/** Returns a grant that is known to be younger than `freshMs`. */
async function acquire(calls: OwnershipCalls, name: string, options: LeaseOptions, freshMs: number): Promise<Grant> {
  const { wait = true, holder = `${hostname()}:${process.pid}`, signal } = options;
  const ttl = durationFromMs(Math.ceil(options.ttl));
  let idempotencyKey = wait ? randomUUID() : "";
  let since = performance.now();
  for (;;) {
    try {
      const request = { name, holder, ttl, wait, idempotencyKey };
      const { lease, waited } = await calls.acquireLease(request, { signal, timeoutMs: wait ? turnMs : undefined });
      const epoch = lease?.epoch ?? 0n;
      for (let unsure = waited; unsure || performance.now() - since > freshMs; unsure = false) {
        since = performance.now();
        await calls.renewLease({ name, epoch }, { signal, timeoutMs: options.ttl });
      }
      return { epoch, since };
    } catch (thrown) {
      const error = thrown as QuorateError;
      const passed = error.reason === "LEASE_HELD" || isGone(error);
      const outage = error.reason === "OUTCOME_UNKNOWN" || error.reason === "NO_LEADER";
      if (!wait || signal?.aborted || !(passed || outage)) throw error;
      await pause(retryMs, signal);
      // After an outage the same key finds the grant or the place in line again.
      if (!passed) continue;
      idempotencyKey = randomUUID();
      since = performance.now();
    }
  }
}
