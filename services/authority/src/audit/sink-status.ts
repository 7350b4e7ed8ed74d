import { create } from "@bufbuild/protobuf";
import type { DescribeResponse } from "@quorate/api/internal/v1/audit";
import { type SinkStatus, SinkStatusSchema } from "@quorate/api/v1/audit";
import { epochPast } from "@quorate/state";
import type { ChainHead } from "../logic/ports.ts";

export interface SinkObservation {
  readonly answering: boolean;
  /** The last that it gave. A sink of cluster version 1 gives none. */
  readonly description?: DescribeResponse | undefined;
  /** It was given time to reach a head, and did not. Without that, being behind only means that a record is on its way. */
  readonly overdue: boolean;
}

/** How many committed records the sink lacks. In a generation that it has not entered, at least the first. */
export function recordsBehind(head: ChainHead, { clusterId, generation, sequence }: DescribeResponse): bigint {
  if (clusterId !== head.clusterId) return head.sequence;
  const least = generation === head.generation ? 0n : 1n;
  return head.sequence - sequence > least ? head.sequence - sequence : least;
}

export function sinkStatusOf(seen: SinkObservation, head: ChainHead | undefined, reportsWaiting: number): SinkStatus {
  const { answering, description } = seen;
  const behind = head && description && recordsBehind(head, description);
  const cause = causeOf(seen, head, behind);
  const bound = answering ? "" : "up to ";
  const lag =
    behind === undefined ? "behind by an unknown number of records" : `${bound}${count(behind, "record")} behind`;
  const waiting = reportsWaiting > 0 ? ", and denials or refusals are waiting" : "";
  return create(SinkStatusSchema, {
    answering,
    clusterId: description?.clusterId,
    sequence: description?.sequence,
    recordsBehind: behind,
    reportsWaiting: BigInt(reportsWaiting),
    problem: cause && `the audit history is ${behind === 0n ? "not behind yet" : lag}${waiting}: ${cause}`,
  });
}

function causeOf(seen: SinkObservation, head: ChainHead | undefined, behind: bigint | undefined): string | undefined {
  if (!seen.answering) return "the audit sink does not answer. Check that it runs at this authority's --audit address";
  if (!seen.description) return undefined;
  const { clusterId, generation, writeFailure, nodesFollowed } = seen.description;
  if (writeFailure)
    return `the sink cannot write to its database (${writeFailure}). Check its disk: it catches up once it can`;
  if (!head || !behind || !seen.overdue) return undefined;
  const follows = `the sink follows generation ${generation} of cluster ${clusterId}`;
  if (generation >= head.generation && (clusterId !== head.clusterId || generation > head.generation)) {
    const restore = `\`quorate restore\` a backup of the cluster that you want, with --min-epoch ${epochPast(generation)}`;
    const fall = "If this one took its place, epochs have fallen";
    return `${follows}, and will not record this one, whose generation is no higher. ${fall}. Either ${restore}, or give this cluster a sink with an empty data directory`;
  }
  if (clusterId !== "" && clusterId !== head.clusterId) {
    return `${follows}. Stop what is left of that cluster, and check the sink's --nodes`;
  }
  return nodesFollowed === 0
    ? "the sink reads from no node. Check its --nodes, and its log"
    : "the sink is catching up";
}

function count(amount: bigint, noun: string): string {
  return `${amount} ${noun}${amount === 1n ? "" : "s"}`;
}
