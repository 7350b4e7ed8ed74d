export interface GroupOptions {
  /** How many the group has, from 1 to 16,384. Every worker must name the same number. */
  readonly partitions: number;
  /** In milliseconds: how long the worker's partitions outlive its last heartbeat. At least 1,000. */
  readonly ttl: number;
  /** A worker that restarts under its name gets its partitions back. The default is a new name each time. */
  readonly member?: string | undefined;
  /** In milliseconds: how long the work needs to stop if heartbeats fail. At most half of `ttl`. */
  readonly grace?: number | undefined;
  /** In milliseconds: how long a handler may take to return, once its partition is to move. The default is `ttl`. */
  readonly handover?: number | undefined;
  /** Stops every handler, hands the partitions over and leaves the group. */
  readonly signal?: AbortSignal | undefined;
  /** Told when a handler throws or overruns `handover`, or the worker has to join again. The default emits a process warning. */
  readonly onError?: ((error: unknown, failure: GroupFailure) => unknown) | undefined;
}

export interface GroupFailure {
  /** Whose handler threw or overran. Undefined if the worker as a whole has to join again. */
  readonly partition: number | undefined;
  /** How many in a row. */
  readonly failures: number;
  /** When the next attempt follows. Undefined if none does, because the partition is moving anyway. */
  readonly retryMs: number | undefined;
}

export interface HeldPartition {
  /** From 0. */
  readonly partition: number;
  /** How many the group had when this one was given. */
  readonly partitions: number;
  /** The fencing token. Send it with each write to what the partition guards. */
  readonly epoch: bigint;
  /** Aborts when the work must stop, and once the handler has returned. */
  readonly signal: AbortSignal;
  /** Milliseconds for which no other worker can be given the partition. Once `signal` has aborted, it only falls. */
  remaining(): number;
  /** What was last saved, by any owner, if anything was. */
  readonly checkpoint: Uint8Array | undefined;
  /** Stores up to 16 KiB for the next owner. It works until the handler returns, and fails once there is a next owner. */
  save(checkpoint: string | Uint8Array): Promise<void>;
}

/** One that returns keeps its partition. One that throws is run again, after a pause that grows. */
export type PartitionHandler = (held: HeldPartition) => unknown;

export interface GroupWorker {
  /**
   * Joins, and runs `handler` for each partition that this worker is given. It sits out outages. It resolves once
   * `signal` has aborted and every handler has returned, and rejects at a refusal that trying again cannot mend.
   */
  run(handler: PartitionHandler): Promise<void>;
}

export interface GroupCalls {
  group(name: string, options: GroupOptions): GroupWorker;
}
