import type { Replica } from "../replica.ts";

/**
 * Resolves to true once the state may be read linearizably: a quorum has acknowledged a round that
 * began after this call, and everything committed by then has applied. No clock is relied on.
 */
export async function confirmLeadership(replica: Replica, deadline: number): Promise<boolean> {
  if (!replica.leads()) return false;
  const { raft, term } = replica;
  const round = raft.beginRound();
  const readIndex = raft.commitIndex;
  replica.wake();
  const confirmed = (): boolean => replica.current && replica.applied >= readIndex && raft.confirmedRound >= round;
  const inTime = await replica.until(() => !replica.leads(term) || confirmed(), deadline);
  return inTime && replica.leads(term);
}
