import { randomUUID } from "node:crypto";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import type { Authorities } from "../authorities.ts";
import { canceled, type QuorateError } from "../errors.ts";
import { onAbort } from "../on-abort.ts";
import { pause } from "../retry.ts";
import type { OwnershipCalls } from "../services.ts";
import { type Hold, isLostForGood, notRenewed, retryMs, type Terms, workingMs } from "./hold.ts";

type Calls = Pick<OwnershipCalls, "acquireLease" | "renewLease" | "releaseLease">;

interface Grant {
  readonly epoch: bigint;
  /** When the request that last gave the lease its full time was first sent. */
  readonly since: number;
}

/** One place in line lasts this long, which is within the time for which its idempotency key is remembered. */
const turnMs = 10 * 60_000;

/** Holds a lease by renewing it alone, as a cluster at version 1 requires. */
export async function holdByRenewing(
  calls: Calls,
  client: Pick<Authorities, "closed" | "history">,
  terms: Terms,
): Promise<Hold> {
  const { name } = terms;
  const working = workingMs(terms);
  let { epoch, since } = await acquire(calls, terms, working / 3);

  const held = new AbortController();
  let lastError: QuorateError | undefined;
  const left = (): number => since + working - performance.now();
  const expire = (): void => lose(notRenewed(lastError), lastError);
  let expiry = setTimeout(expire, left());
  const forget = onAbort(client.closed, () => lose("the client was closed"));
  const forgetLoss = client.history.onLoss((error) => lose(error.message, error));

  function stop(): void {
    held.abort();
    clearTimeout(expiry);
    forget();
    forgetLoss();
  }

  function lose(why: string, cause?: QuorateError): void {
    if (held.signal.aborted) return;
    stop();
    terms.onLost(why, cause);
  }

  async function keepRenewing(): Promise<void> {
    for (;;) {
      await pause(lastError ? retryMs : since + working / 3 - performance.now(), held.signal);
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
        if (isGone(lastError) || isLostForGood(lastError)) lose(lastError.message, lastError);
      }
    }
  }

  void keepRenewing();
  return {
    epoch,
    left,
    async release(timeoutMs) {
      stop();
      // Nothing renews it any more, so a release that fails costs the next holder only the wait for expiry.
      await calls.releaseLease({ name, epoch }, { timeoutMs }).catch(() => {});
    },
  };
}

function isGone({ reason }: QuorateError): boolean {
  return reason === "STALE_EPOCH" || reason === "UNKNOWN_KEY";
}

/** Returns a grant that is known to be younger than `freshMs`. */
async function acquire(calls: Calls, terms: Terms, freshMs: number): Promise<Grant> {
  const { name, wait, holder, signal } = terms;
  const ttl = durationFromMs(Math.ceil(terms.ttl));
  let idempotencyKey = wait ? randomUUID() : "";
  let since = performance.now();
  for (;;) {
    try {
      const request = { name, holder, ttl, wait, idempotencyKey };
      const { lease, waited } = await calls.acquireLease(request, { signal, timeoutMs: wait ? turnMs : undefined });
      const epoch = lease?.epoch ?? 0n;
      for (let unsure = waited; unsure || performance.now() - since > freshMs; unsure = false) {
        since = performance.now();
        await calls.renewLease({ name, epoch }, { signal, timeoutMs: terms.ttl });
      }
      return { epoch, since };
    } catch (thrown) {
      if (signal?.aborted) throw canceled(signal.reason);
      const error = thrown as QuorateError;
      const passed = error.reason === "LEASE_HELD" || isGone(error);
      const outage = error.reason === "OUTCOME_UNKNOWN" || error.reason === "NO_LEADER";
      if (!wait || !(passed || outage)) throw error;
      await pause(retryMs, signal);
      // After an outage the same key finds the grant or the place in line again.
      if (!passed) continue;
      idempotencyKey = randomUUID();
      since = performance.now();
    }
  }
}
