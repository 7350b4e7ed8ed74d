import type { Refusal } from "@quorate/api/v1/errors";
import { refuse } from "@quorate/state";
import type { PolledCaller } from "./authority.ts";
import type { Cluster } from "./cluster.ts";
import type { Question, Reply } from "./node-link.ts";
import { pollNodes } from "./poll-nodes.ts";

/** How long a call waits for an election before it is told that there is no leader. */
const electionPatienceMs = 5000;
const attemptMs = 5000;
const pauseMs = 20;
const pollMs = 500;

export const outcomeUnknown: Refusal = refuse(
  "OUTCOME_UNKNOWN",
  "the command reached a leader but was not seen to commit, and may yet: retry with the same idempotency key",
);

const versionFell = refuse("NO_LEADER", "a recovery has taken the cluster back to an earlier version meanwhile: retry");

interface Asker extends PolledCaller {
  /** The cluster version at which its question was checked. An older leader would drop what it does not know of it. */
  readonly version?: number;
}

export function isOver(cluster: Cluster, caller: PolledCaller): boolean {
  return cluster.closed || cluster.now() >= caller.deadline || caller.signal?.aborted === true;
}

export function noLeader(cluster: Cluster): Refusal {
  if (cluster.blank) {
    const remedy = cluster.id === "" ? "run `quorate bootstrap`" : "its data is gone, so see `quorate restore`";
    return refuse("NOT_BOOTSTRAPPED", `no node that answers belongs to a cluster: ${remedy}`);
  }
  const lost = cluster.lost();
  if (lost) return lost;
  if (![...cluster.links.values()].some((link) => link.notice)) {
    return refuse("NO_LEADER", "no node answers this authority: check that they run, and check --nodes");
  }
  if (cluster.leader) return refuse("NO_LEADER", "the leader did not get to this in time: retry, or allow more time");
  return refuse("NO_LEADER", "no node leads a quorum: see `quorate status`");
}

/** Waits out an election. */
async function findLeader(cluster: Cluster, caller: PolledCaller): Promise<void> {
  // Another authority may have founded the cluster a moment ago.
  if (!cluster.leader && cluster.blank) await pollNodes(cluster, Math.min(pollMs, caller.deadline - cluster.now()));
  if (!cluster.leader) {
    const giveUpAt = Math.min(caller.deadline, cluster.now() + electionPatienceMs);
    await cluster.until(() => cluster.leader !== undefined || cluster.blank || cluster.lost() !== undefined, giveUpAt);
  }
}

/** One attempt, at whichever node leads. The refusal for having no leader means that nothing was sent. */
export async function tellLeader(cluster: Cluster, question: Question, caller: Asker): Promise<Reply> {
  if (!cluster.leader) await findLeader(cluster, caller);
  const { leader } = cluster;
  if (!leader || isOver(cluster, caller)) return { case: "refusal", value: noLeader(cluster) };
  if (cluster.version < (caller.version ?? 0)) return { case: "refusal", value: versionFell };
  return leader.call(question, Math.min(attemptMs, caller.deadline - cluster.now()), caller.traceparent);
}

/**
 * Repeats a question that is safe to repeat, until it gets an answer or a refusal. `doubt` is called
 * for each attempt whose fate is unknown.
 */
export async function askLeader(
  cluster: Cluster,
  question: Question,
  caller: Asker,
  doubt?: () => void,
): Promise<Reply> {
  for (;;) {
    const { leader } = cluster;
    const reply = await tellLeader(cluster, question, caller);
    if (reply.case !== "retry" && reply.case !== "unknown") return reply;
    if (reply.case === "unknown") doubt?.();
    await cluster.until(() => cluster.leader !== leader, Math.min(caller.deadline, cluster.now() + pauseMs));
  }
}

/** The refusal in a reply that is not the answer asked for. */
export function refusalOf(reply: Reply): Refusal {
  if (reply.case === "refusal") return reply.value;
  return refuse("NODE_UNREACHABLE", "the node gave an answer that this authority does not understand: upgrade it");
}
