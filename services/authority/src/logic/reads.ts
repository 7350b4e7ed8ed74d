import type {
  ListKeysRequest,
  ListKeysResponse,
  ListLeasesRequest,
  ListLeasesResponse,
  ListPresencesRequest,
  ListPresencesResponse,
  Query,
  Result,
} from "@quorate/api/v1/ownership";
import { checkSize, checkVersion, limits, refuse } from "@quorate/state";
import { askLeader, findLeader, noLeader, refusalOf } from "./ask-leader.ts";
import type { Caller, Refusable } from "./authority.ts";
import type { Cluster } from "./cluster.ts";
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
  const reply = await ask(
    cluster,
    { case: "read", value: { $typeName: "quorate.internal.v1.Read", queries, stale } },
    stale,
    caller,
  );
  return reply.case === "results" ? { value: reply.value.results } : { refusal: refusalOf(reply) };
}

export async function listKeys(
  cluster: Cluster,
  request: ListKeysRequest,
  caller: Caller,
): Promise<Refusable<ListKeysResponse>> {
  const reply = checkPage(request) ?? (await ask(cluster, { case: "listKeys", value: request }, request.stale, caller));
  return reply.case === "keys" ? { value: reply.value } : { refusal: refusalOf(reply) };
}

export async function listLeases(
  cluster: Cluster,
  request: ListLeasesRequest,
  caller: Caller,
): Promise<Refusable<ListLeasesResponse>> {
  const reply =
    checkPage(request) ?? (await ask(cluster, { case: "listLeases", value: request }, request.stale, caller));
  return reply.case === "leases" ? { value: reply.value } : { refusal: refusalOf(reply) };
}

export async function listPresences(
  cluster: Cluster,
  request: ListPresencesRequest,
  caller: Caller,
): Promise<Refusable<ListPresencesResponse>> {
  await findLeader(cluster, caller);
  const tooEarly = cluster.leader ? checkVersion("ListPresences", 2, cluster.version) : noLeader(cluster);
  if (tooEarly) return { refusal: tooEarly };
  const value = { $typeName: "quorate.internal.v1.ListPresences", request, prefix: caller.prefix ?? "" } as const;
  const reply =
    checkPage({ ...request, prefix: "" }) ?? (await ask(cluster, { case: "listPresences", value }, false, caller));
  return reply.case === "presences" ? { value: reply.value } : { refusal: refusalOf(reply) };
}

function ask(cluster: Cluster, question: Question, stale: boolean, caller: Caller): Promise<Reply> {
  const rows = question.case === "read" ? question.value.queries.length : limits.pageRows;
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

function checkPage({
  prefix,
  pageToken,
  pageSize,
}: Pick<ListKeysRequest, "prefix" | "pageToken" | "pageSize">): Reply | undefined {
  const tooMany =
    pageSize > limits.pageRows ? refuse("LIMIT_EXCEEDED", `a page holds at most ${limits.pageRows} rows`) : undefined;
  const refusal = checkSize("prefix", prefix) ?? checkSize("page token", pageToken) ?? tooMany;
  return refusal && { case: "refusal", value: refusal };
}
