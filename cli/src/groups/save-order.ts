/** Several processes save under one epoch. The machine's monotonic clock is the one counter that they all share. */
export function nextSequence(): bigint {
  return process.hrtime.bigint();
}
