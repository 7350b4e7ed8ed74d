import { durationFromMs } from "@bufbuild/protobuf/wkt";
import type { ErrorReason, QuorateError } from "../errors.ts";
import { atMost, isOutage, retryMs } from "../leases/hold.ts";
import { onAbort } from "../on-abort.ts";
import type { GroupOptions, PartitionHandler } from "./options.ts";
import { type GroupPorts, settingOf } from "./setting.ts";
import { attemptMs, type Past, Worker } from "./worker.ts";

export type { GroupPorts } from "./setting.ts";

const longestPauseMs = 2000;
const passing: ReadonlySet<ErrorReason> = new Set(["LEASE_LOST", "PRESENCE_ENDED", "OVERLOADED"]);

/** Keeps one worker in the group, and joins again in a new presence whenever the last one cannot go on. */
export async function runGroup(
  ports: GroupPorts,
  group: string,
  options: GroupOptions & { readonly member: string },
  handler: PartitionHandler,
): Promise<void> {
  const setting = settingOf(ports, group, options, handler);
  const { clock, calls, member: holder, ttl } = setting;
  const { signal } = options;
  const leaving = new Set<Promise<void>>();
  let worker: Worker | undefined;
  let failures = 0;

  function retire(former: Worker | undefined): void {
    const left = former?.leave(signal?.reason);
    if (left) leaving.add(left);
    void left?.then(() => leaving.delete(left));
  }

  /** Resolves when the caller's signal aborts, and otherwise throws what ended the stay. */
  async function stay(): Promise<void> {
    const request = { holder, ttl: durationFromMs(Math.ceil(ttl)) };
    const { presence } = await calls.openPresence(request, { timeoutMs: attemptMs, signal });
    const former = worker;
    const past: Past = former?.past ?? { firstPresence: 0n, previousPresence: 0n, orMore: false, drain: false };
    worker = new Worker(setting, presence, past);
    await worker.join(signal);
    // Only now, or its partitions would be spread over the others just before their owner is back.
    retire(former);
    const { over } = worker;
    if (!over.aborted) failures = 0;
    const ended = new Promise<void>((resolve) => (over.aborted ? resolve() : onAbort(over, resolve)));
    await atMost(clock, Number.POSITIVE_INFINITY, ended, signal);
    over.throwIfAborted();
  }

  try {
    while (!signal?.aborted) {
      try {
        await stay();
      } catch (thrown) {
        const error = thrown as QuorateError;
        if (signal?.aborted) return;
        if (!mayPass(error, worker)) throw error;
        const pauseMs = failures++ === 0 ? 0 : Math.min(retryMs * 2 ** (failures - 2), longestPauseMs);
        setting.report(error, { partition: undefined, failures, retryMs: pauseMs });
        await atMost(clock, pauseMs, undefined, signal);
      }
    }
  } finally {
    retire(worker);
    await Promise.all(leaving);
  }
}

/**
 * Until an authority has answered, a dead URL or a blank cluster is more likely a mistake than an outage. After that, an
 * authority that has just started may reach only a blank node. A worker that has been in the group waits for room in it.
 */
function mayPass(error: QuorateError, last: Worker | undefined): boolean {
  if (error.reason === "AUTHORITY_UNREACHABLE" || error.reason === "NOT_BOOTSTRAPPED") return last !== undefined;
  if (error.reason === "LIMIT_EXCEEDED") return last?.past.orMore ?? false;
  return isOutage(error) || passing.has(error.reason) || (error.reason === "CLUSTER_LOST" && error.retryable);
}
