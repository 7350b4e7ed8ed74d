import type { Replica } from "../replica.ts";

/** If this node leads and another could, lets that one take over. Gives up after an election timeout. */
export async function handOver(replica: Replica): Promise<void> {
  const { raft, settings, term } = replica;
  if (!replica.leads() || raft.configuration.voters.every((name) => name === settings.name)) return;
  if (raft.mayPropose) raft.transfer();
  replica.wake();
  // It stays until the successor has committed, because the successor may need its vote and its disk for that.
  const succeeded = (): boolean => (raft.log.termAt(raft.commitIndex) ?? 0) > term;
  await replica.until(succeeded, replica.now() + settings.electionMs);
}
