import type { Partition } from "@quorate/api/v1/groups";
import { bytesOf } from "../bytes.ts";
import { outcomeUnknown, QuorateError } from "../errors.ts";
import { atMost, isOutage, retryMs } from "../leases/hold.ts";
import type { Setting } from "./setting.ts";

const longestPauseMs = 30_000;
const saveAttemptMs = 5000;
const returned = new QuorateError("CANCELED", "the partition's handler has returned");

/** The worker that was given the partition. */
export interface Owner {
  /** How many partitions the group has. */
  readonly partitions: number;
  /** When its partitions could pass on, if no further heartbeat succeeds. */
  readonly safeUntil: number;
  /** Whether its heartbeats still cover its work. */
  isCovered(): boolean;
}

/** Runs the handler for one partition under one epoch, again whenever it throws, until it is stopped. */
export class PartitionWork {
  readonly epoch: bigint;
  /** Resolves once no handler runs or will run, and every save has its answer. */
  readonly ended: Promise<void>;
  readonly #setting: Setting;
  readonly #owner: Owner;
  readonly #number: number;
  readonly #stop = new AbortController();
  #attempt: AbortController | undefined;
  #checkpoint: Uint8Array | undefined;
  /** Set when it is stopped, because later heartbeats may not cover this partition. */
  #safeUntil: number | undefined;
  /** When saves stop being retried. Heartbeats outlast an overload, which must not keep a worker from leaving. */
  #retriesEnd = Infinity;
  #sequence = 0n;
  #savedSequence = 0n;

  constructor(setting: Setting, owner: Owner, { number, epoch, checkpoint }: Partition) {
    const { running } = setting;
    this.epoch = epoch;
    this.#setting = setting;
    this.#owner = owner;
    this.#number = number;
    this.#checkpoint = checkpoint;
    this.ended = this.#run(running.get(number)).then(() => {
      if (running.get(number) === this.ended) running.delete(number);
    });
    running.set(number, this.ended);
  }

  stop(reason: unknown): void {
    if (this.#stop.signal.aborted) return;
    const { clock, handover, ttl } = this.#setting;
    if (this.#attempt) void this.#reportOverrun(this.#attempt);
    this.#safeUntil = this.#owner.safeUntil;
    this.#retriesEnd = clock.now() + Math.max(handover, ttl);
    this.#stop.abort(reason);
    this.#attempt?.abort(reason);
  }

  async #reportOverrun(attempt: AbortController): Promise<void> {
    const { clock, handover, report } = this.#setting;
    await atMost(clock, handover, this.ended);
    if (this.#attempt !== attempt) return;
    const message = `the handler still runs ${handover} ms after its signal aborted, and may soon run beside the next owner`;
    report(new QuorateError("LEASE_LOST", message), { partition: this.#number, failures: 1, retryMs: undefined });
  }

  async #run(earlier: Promise<void> | undefined): Promise<void> {
    const { clock, handover, report } = this.#setting;
    const { signal } = this.#stop;
    // A handler from an earlier epoch may still be tidying up in this process. One that hangs is not waited for.
    await (earlier && atMost(clock, handover, earlier, signal));
    for (let failures = 0; !signal.aborted && this.#owner.isCovered(); ) {
      const began = clock.now();
      try {
        return await this.#runOnce();
      } catch (error) {
        if (signal.aborted && isPartOfStopping(error, signal)) return;
        failures = clock.now() - began > longestPauseMs ? 1 : failures + 1;
        const pauseMs = Math.min(retryMs * 2 ** (failures - 1), longestPauseMs);
        report(error, { partition: this.#number, failures, retryMs: signal.aborted ? undefined : pauseMs });
        await atMost(clock, pauseMs, undefined, signal);
      }
    }
  }

  /** Each run has its own signal and `save`, so that nothing it leaves behind works beside the next. */
  async #runOnce(): Promise<void> {
    const attempt = new AbortController();
    const saving = new Set<Promise<void>>();
    this.#attempt = attempt;
    const save = async (checkpoint: string | Uint8Array): Promise<void> => {
      if (this.#attempt !== attempt) throw returned;
      const saved = this.#save(bytesOf("a checkpoint", checkpoint));
      saving.add(saved);
      await saved.finally(() => saving.delete(saved));
    };
    const { epoch } = this;
    const remaining = (): number => this.#remaining();
    const held = { partition: this.#number, partitions: this.#owner.partitions, epoch, signal: attempt.signal };
    try {
      await this.#setting.handler({
        ...held,
        checkpoint: this.#checkpoint && Buffer.from(this.#checkpoint),
        save,
        remaining,
      });
    } finally {
      this.#attempt = undefined;
      attempt.abort(returned);
      await Promise.allSettled(saving);
    }
  }

  #remaining(): number {
    return Math.max((this.#safeUntil ?? this.#owner.safeUntil) - this.#setting.clock.now(), 0);
  }

  async #save(checkpoint: Uint8Array): Promise<void> {
    const { clock, calls, group, ttl } = this.#setting;
    const sequence = ++this.#sequence;
    const request = { group, partition: this.#number, epoch: this.epoch, checkpoint, sequence };
    for (let inDoubt = false; ; await atMost(clock, retryMs)) {
      try {
        await calls.saveCheckpoint(request, { timeoutMs: Math.min(ttl, saveAttemptMs) });
        if (sequence > this.#savedSequence) [this.#savedSequence, this.#checkpoint] = [sequence, checkpoint];
        return;
      } catch (thrown) {
        const error = thrown as QuorateError;
        const overtaken = error.reason === "CONDITION_FAILED" && sequence < this.#sequence;
        if (overtaken) return;
        if (error.reason === "STALE_EPOCH") this.stop(error);
        // An attempt that was lost in an outage may have been stored.
        inDoubt ||= isOutage(error);
        const mayPass = isOutage(error) || error.reason === "OVERLOADED";
        if (mayPass && this.#owner.isCovered() && clock.now() < this.#retriesEnd) continue;
        throw inDoubt && error.reason !== "OUTCOME_UNKNOWN" ? outcomeUnknown(error) : error;
      }
    }
  }
}

function isPartOfStopping(error: unknown, signal: AbortSignal): boolean {
  return error === signal.reason || (error instanceof Error && error.name === "AbortError");
}
