/** These decide what applying an entry does, so every node of a cluster must agree on them. */
export const limits = {
  members: 64,
  voters: 9,
  /** Of a key, a lease name or a holder, in bytes of UTF-8. */
  nameBytes: 512,
  idempotencyKeyBytes: 256,
  batchCommands: 1024,
  /** What a command that may lay out a whole group counts as in a batch. */
  rebalanceWeight: 32,
  pageRows: 1000,
  /** A page ends, and the rest of a batch of queries is refused, once their values come to this. */
  pageValueBytes: 1 << 20,
  answerValueBytes: 4 << 20,
  leaseValueBytes: 4 << 10,
  /** Also of a checkpoint. */
  recordValueBytes: 16 << 10,
  conditions: 128,
  transactOperations: 128,
  permits: 1024,
  groups: 10_000,
  partitions: 16_384,
  workersPerGroup: 2048,
  workerNameBytes: 256,
  minLeaseMs: 1000,
  maxLeaseMs: 24 * 3_600_000,
  /** How long a retry is recognised. */
  retryMs: 15 * 60_000,
  receipts: 100_000,
  /** Ownership results kept for retries, over all sessions and idempotency keys. Actors have shares of them. */
  results: 300_000,
  /** The same at cluster version 1, where any actor can take them all. */
  unsharedResults: 250_000,
  /** Idempotency keys may fill only this much, so that they cannot stop a session's renewals. */
  keyedResults: 200_000,
  /** From cluster version 2, the text in those results and in their idempotency keys. Actors have shares of it. */
  resultBytes: 128 << 20,
  /** From cluster version 2, how many sessions and idempotency keys are forgotten in one second. */
  expiriesPerSecond: 10_000,
  waitersPerLease: 1024,
  waiters: 100_000,
  presences: 100_000,
  /** How many granted claims, and how many lost ones, a presence is told of at a time. */
  claimsInNews: 1024,
  /** Once the lists in a batch's news weigh as much as this many results, the rest of its commands are refused. */
  newsWeight: 256,
  records: 100_000,
  events: 100_000,
  /** From cluster version 2, fewer events are kept if they would take more than this. */
  eventBytes: 32 << 20,
  rosters: 256,
  /** An authority gets them all in one message, of 2 MiB at most. */
  tokens: 2000,
} as const;
