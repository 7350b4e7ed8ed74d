import { create } from "@bufbuild/protobuf";
import { Reason } from "@quorate/api/v1/errors";
import { type Query, QuerySchema, type Result } from "@quorate/api/v1/ownership";
import { limits, refuse, refusedResult } from "@quorate/state";
import { askLeader, refusalOf } from "./ask-leader.ts";
import type { Caller, Refusable } from "./authority.ts";
import type { Cluster } from "./cluster.ts";
import { checkUpgraded } from "./confirm-version.ts";
import type { Question, Reply } from "./node-link.ts";

const staleAttemptMs = 500;

export async function read(
  cluster: Cluster,
  queries: Query[],
  stale: boolean,
  caller: Caller,
): Promise<Refusable<Result[]>> {
  if (queries.length > limits.batchCommands) {
    return { refusal: refuse("LIMIT_EXCEEDED", `a batch holds at most ${limits.batchCommands} queries`) };
  }
  if (cluster.version > 1) return query(cluster, queries, stale, caller);
  const tooEarly = queries.some(isOfRecord) ? await checkUpgraded(cluster, "GetRecord", caller) : undefined;
  if (tooEarly && tooEarly.reason !== Reason.UPGRADE_NEEDED) return { refusal: tooEarly };
  if (!tooEarly && cluster.version > 1) return query(cluster, queries, stale, caller);
  const { value, refusal } = await query(cluster, queries.map(asReleased), stale, caller);
  if (refusal) return { refusal };
  // The cluster is newer than this authority knew, as just after it has started.
  const outdated = cluster.version > 1 || value.some(({ lease }) => lease?.limit);
  if (outdated) return query(cluster, queries, stale, caller);
  return { value: value.map((each, at) => (tooEarly && isOfRecord(queries[at]) ? refusedResult(tooEarly) : each)) };
}

function isOfRecord(query: Query | undefined): boolean {
  return query?.kind.case === "record";
}

/** With only what a node of cluster version 1 knows. */
function asReleased(query: Query): Query {
  return create(QuerySchema, isOfRecord(query) ? {} : { kind: query.kind });
}

/** The node refuses a name that is over the limit by one character as it would the whole, which may be a mebibyte. */
function clipped(query: Query): Query {
  const { kind } = query;
  if (!kind.case || kind.value.length <= limits.nameBytes) return query;
  return { ...query, kind: { case: kind.case, value: kind.value.slice(0, limits.nameBytes + 1) } };
}

async function query(cluster: Cluster, queries: Query[], stale: boolean, caller: Caller): Promise<Refusable<Result[]>> {
  const value = { $typeName: "quorate.internal.v1.Read", queries: queries.map(clipped), stale } as const;
  const reply = await ask(cluster, { case: "read", value }, { rows: queries.length, stale }, caller);
  return reply.case === "results" ? { value: reply.value.results } : { refusal: refusalOf(reply) };
}

/** Asks in the caller's turn. A question weighs as much as the rows that it may bring. */
export function ask(
  cluster: Cluster,
  question: Question,
  { rows, stale }: { rows: number; stale: boolean },
  caller: Caller,
): Promise<Reply> {
  return cluster.queue.run(stale ? "stale reads" : "reads", rows, caller, () =>
    askNodes(cluster, question, stale, caller),
  );
}

/** A stale read tries the leader first, as the freshest, and then any member that has a roster. */
async function askNodes(cluster: Cluster, question: Question, stale: boolean, caller: Caller): Promise<Reply> {
  const members = stale
    ? [...cluster.links.values()].filter(
        (link) => cluster.owns(link.notice) && link.notice.rosterIndex > 0n && link.supports(cluster.version),
      )
    : [];
  for (const link of members.sort((a, b) => Number(b === cluster.leader) - Number(a === cluster.leader))) {
    const reply = await link.call(
      question,
      Math.min(staleAttemptMs, caller.deadline - cluster.now()),
      caller.traceparent,
    );
    if (reply.case !== "retry" && reply.case !== "unknown") return reply;
  }
  return askLeader(cluster, question, caller);
}
