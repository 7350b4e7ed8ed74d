import { inspect } from "node:util";
import { limits } from "@quorate/state";
import { bytesOf } from "../bytes.ts";
import { QuorateError } from "../errors.ts";
import { onAbort } from "../on-abort.ts";
import type { OwnershipCalls } from "../services.ts";
import { checkTiming, type Hold, notRenewed, type Terms } from "./hold.ts";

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
  /** Up to 4 KiB that others can read and observe, such as the holder's address. */
  readonly value?: string | Uint8Array | undefined;
  /** Take one permit of a semaphore that has this many, from 1 to 1,024. All its callers must name the same number. */
  readonly limit?: number | undefined;
}

export interface PermitOptions extends LeaseOptions {
  readonly limit: number;
}

export interface HeldLease {
  /** The fencing token. Send it with each write to the resource that the lease guards. */
  readonly epoch: bigint;
  /** Aborts when the work must stop. */
  readonly signal: AbortSignal;
  /** Milliseconds until the lease could expire, if no further renewal succeeds. */
  remaining(): number;
  /** Replaces the value. It fails with STALE_EPOCH once the lease has passed on. */
  setValue(value: string | Uint8Array): Promise<void>;
}

export interface AcquiredLease extends HeldLease, AsyncDisposable {
  /** Stops renewing and gives the lease up. Call it once the work has stopped, also after the signal has aborted. */
  release(): Promise<void>;
}

export interface LeaseCalls {
  /**
   * Takes the lease, runs `work` while renewing it, and releases it. If the lease cannot be kept, the signal aborts
   * before anyone else can be granted it, and this throws LEASE_LOST once `work` has returned. If the cluster
   * that granted it is gone, the reason is CLUSTER_LOST.
   */
  withLease<T>(name: string, options: LeaseOptions, work: (lease: HeldLease) => T | Promise<T>): Promise<T>;
  /** The same for one of at most `limit` holders of the name. Callers are served in the order in which they came. */
  withPermit<T>(name: string, options: PermitOptions, work: (permit: HeldLease) => T | Promise<T>): Promise<T>;
  /** Takes the lease, and renews it until it is released or disposed of. A loss shows only in its signal. */
  acquire(name: string, options: LeaseOptions): Promise<AcquiredLease>;
}

const released = new QuorateError("CANCELED", "the lease was released");

export function createLeaseCalls(
  take: (terms: Terms) => Promise<Hold>,
  defaultHolder: string,
  setLeaseValue: OwnershipCalls["setLeaseValue"],
): LeaseCalls {
  async function begin(
    name: string,
    options: LeaseOptions,
  ): Promise<{ lease: AcquiredLease; loss(): Error | undefined }> {
    const { ttl, grace = 0, wait = true, holder = defaultHolder, limit, signal } = { ...options };
    checkTiming({ ttl, grace });
    const value = options.value === undefined ? undefined : bytesOf("value", options.value);
    if (limit !== undefined) checkLimit(limit);
    if (holder === "") throw new QuorateError("INVALID_REQUEST", "the holder is empty");
    const stop = new AbortController();
    let lost: QuorateError | undefined;
    let releasing: Promise<void> | undefined;
    const onLost = (why: string, cause?: QuorateError): void => {
      const reason = cause?.reason === "CLUSTER_LOST" ? cause.reason : "LEASE_LOST";
      lost ??= new QuorateError(reason, `lost the lease ${JSON.stringify(name)}: ${why}`, { cause });
      stop.abort(lost);
    };
    const hold = await take({ name, holder, ttl, grace, wait, value, limit, signal, onLost });

    const askToStop = (): void => stop.abort(signal?.reason);
    const forget = signal && onAbort(signal, askToStop);
    if (signal?.aborted) askToStop();
    const release = (): Promise<void> => {
      forget?.();
      stop.abort(released);
      releasing ??= hold.release(lost ? 500 : Math.min(ttl, 5000));
      return releasing;
    };
    const remaining = (): number => (releasing ? 0 : Math.max(hold.left() + grace, 0));
    const { epoch } = hold;
    const setValue = async (next: string | Uint8Array): Promise<void> => {
      await setLeaseValue({ name, epoch, value: bytesOf("value", next) });
    };
    return {
      lease: { epoch, signal: stop.signal, remaining, setValue, release, [Symbol.asyncDispose]: release },
      loss() {
        // Work that blocked the event loop has kept the timer from firing.
        if (hold.left() < 0) onLost(notRenewed(undefined));
        return lost;
      },
    };
  }

  const calls: LeaseCalls = {
    async withPermit(name, options, work) {
      checkLimit(options?.limit);
      return calls.withLease(name, options, work);
    },
    acquire: async (name, options) => (await begin(name, options)).lease,
    async withLease(name, options, work) {
      const { lease, loss } = await begin(name, options);
      const { epoch, signal, remaining, setValue } = lease;
      try {
        const result = await work({ epoch, signal, remaining, setValue });
        const lost = loss();
        if (lost) throw lost;
        return result;
      } catch (error) {
        throw loss() ?? error;
      } finally {
        await lease.release();
      }
    },
  };
  return calls;
}

/** On the wire 0 means a plain lease, which is not what a caller who asks for no holders expects. */
function checkLimit(limit: number): void {
  if (Number.isInteger(limit) && limit >= 1 && limit <= limits.permits) return;
  const message = `limit must be a whole number from 1 to ${limits.permits}, not ${inspect(limit)}`;
  throw new QuorateError("INVALID_REQUEST", message);
}
