import type { Reachability } from "../peers/reachability.ts";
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

/** A leader that can no longer be called makes way, if the others are a quorum without it. Otherwise it is all there is. */
export async function handOverWhenUnreached(replica: Replica, reachability: Reachability): Promise<void> {
  const { name, electionMs, suspectMs } = replica.settings;
  while (!replica.stopped) {
    await replica.until(() => false, replica.now() + suspectMs);
    if (!replica.leads() || !reachability.disproven) continue;
    const { raft } = replica;
    const { voters } = raft.configuration;
    const answers = (voter: string): boolean => replica.now() - (raft.progressOf(voter)?.heardAt ?? 0) < electionMs;
    if (2 * voters.filter((voter) => voter !== name && answers(voter)).length > voters.length) await handOver(replica);
  }
}
