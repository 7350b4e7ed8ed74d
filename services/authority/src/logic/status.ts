import { create, equals } from "@bufbuild/protobuf";
import { ObserveSchema, type View } from "@quorate/api/internal/v1/control";
import type { SinkStatus } from "@quorate/api/v1/audit";
import { Reason } from "@quorate/api/v1/errors";
import { type GetStatusResponse, GetStatusResponseSchema } from "@quorate/api/v1/membership";
import { Health } from "@quorate/api/v1/roster";
import { statusOf } from "@quorate/policy";
import { limits, refuse } from "@quorate/state";
import { askLeader, noLeader, refusalOf } from "./ask-leader.ts";
import type { Caller, Refusable } from "./authority.ts";
import type { Cluster } from "./cluster.ts";
import { pollNodes } from "./poll-nodes.ts";
import type { ChainHead } from "./ports.ts";
import { examineSeeds } from "./seeds.ts";
import { staleStatus, staleView } from "./stale-status.ts";

/** The leader, and then the nodes or the sink. Together these keep an answer under two seconds. */
const patience = { leaderMs: 1000, nodesMs: 500, sinkMs: 900 };
/** Roster and leader changes wake a watch at once. Health is looked at this often. */
const healthPollMs = 500;

export async function observe(cluster: Cluster, caller: Caller, rostersAfter?: bigint): Promise<Refusable<View>> {
  const reply = await askLeader(cluster, { case: "observe", value: create(ObserveSchema, { rostersAfter }) }, caller);
  return reply.case === "view" ? { value: cluster.withVersions(reply.value) } : { refusal: refusalOf(reply) };
}

export function headOf({ clusterId, generation, auditSequence, auditHash }: View): ChainHead {
  return { clusterId, generation, sequence: auditSequence, hash: auditHash };
}

export async function readStatus(
  cluster: Cluster,
  caller: Caller,
  rostersAfter?: bigint,
  sinkPatienceMs = patience.sinkMs,
): Promise<Refusable<{ status: GetStatusResponse; view: View }>> {
  const share = Math.min(1, (caller.deadline - cluster.now()) / (patience.leaderMs + patience.nodesMs));
  const deadline = cluster.now() + share * patience.leaderMs;
  const { value: confirmed, refusal } = await observe(cluster, { ...caller, deadline }, rostersAfter);
  const { sinkStatus } = cluster.ports;
  if (confirmed) {
    const status = withWarnings(cluster, statusOf(confirmed));
    const waitMs = Math.min(sinkPatienceMs, (caller.deadline - cluster.now()) / 2);
    if (sinkStatus) addSink(status, await sinkStatus(headOf(confirmed), waitMs));
    return { value: { view: confirmed, status } };
  }
  if (refusal.reason !== Reason.NO_LEADER) return { refusal };
  const answers = [...(await pollNodes(cluster, share * patience.nodesMs, rostersAfter)).values()];
  const recovering = answers.some(({ notice }) => notice.profile?.identity?.recovery);
  if (cluster.id === "" && !recovering) return { refusal: noLeader(cluster) };
  const view = staleView(cluster, answers);
  const status = withWarnings(cluster, staleStatus(view, answers));
  if (sinkStatus) addSink(status, await sinkStatus(undefined, 0));
  return { value: { view, status } };
}

function addSink(status: GetStatusResponse, sink: SinkStatus | undefined): void {
  status.auditSink = sink;
  if (sink?.problem) status.warnings.push(sink.problem);
}

export async function* watchStatus(
  cluster: Cluster,
  afterVersion: bigint | undefined,
  caller: Caller,
): AsyncGenerator<Refusable<GetStatusResponse>> {
  let version = afterVersion;
  let last: GetStatusResponse | undefined;
  while (!caller.signal?.aborted && !cluster.closed) {
    const { changes } = cluster;
    const read = await readStatus(cluster, { ...caller, deadline: Number.POSITIVE_INFINITY }, version, 0);
    if (read.refusal) return yield read;
    const { status, view } = read.value;
    const [oldest] = view.rosters;
    if (version !== undefined && oldest && oldest.version > version + 1n) {
      const message = `only the newest ${limits.rosters} roster versions are kept: watch again from the current one`;
      return yield { refusal: refuse("REVISION_COMPACTED", message) };
    }
    for (const roster of view.rosters) {
      if (roster.version >= status.rosterVersion) break;
      yield { value: { ...statusOf({ ...view, roster, transition: undefined }), stale: status.stale } };
    }
    if (!last || !equals(GetStatusResponseSchema, settled(last), settled(status))) yield { value: status };
    last = status;
    // Without a quorum, the versions on the way to the newest may be on nodes that do not answer.
    version = (status.stale ? (view.rosters.at(-1)?.version ?? version) : undefined) ?? status.rosterVersion;
    await cluster.until(() => cluster.changes !== changes, cluster.now() + healthPollMs);
  }
}

/** Without the figures that move with every write. */
function settled(status: GetStatusResponse): GetStatusResponse {
  const members = status.members.map((member) => (member.health === Health.HEALTHY ? { ...member, lag: 0n } : member));
  return { ...status, commitIndex: 0n, agreedIndex: 0n, usedBytes: 0n, shares: [], auditSink: undefined, members };
}

function withWarnings(cluster: Cluster, status: GetStatusResponse): GetStatusResponse {
  status.warnings.push(...examineSeeds(cluster).map(({ message }) => message));
  return status;
}
