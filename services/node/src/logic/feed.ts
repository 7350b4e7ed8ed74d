import { create } from "@bufbuild/protobuf";
import {
  type ReadRecordsRequest,
  type ReadRecordsResponse,
  ReadRecordsResponseSchema,
} from "@quorate/api/internal/v1/audit";
import { limits, recordsAfter } from "@quorate/state";
import type { Replica } from "./replica.ts";

const maxWaitMs = 30_000;

/** What an audit sink follows. It reads applied state, so it can delay no commit. */
export async function readRecords(replica: Replica, request: ReadRecordsRequest): Promise<ReadRecordsResponse> {
  const head = (): bigint => replica.state.records.newest?.sequence ?? 0n;
  const current = (): boolean => replica.leader !== undefined;
  const wasCurrent = current();
  const deadline = replica.now() + Math.min(request.waitMs, maxWaitMs);
  const news = (): boolean => (!wasCurrent && current()) || (replica.serving && head() > request.afterSequence);
  if (!news()) {
    await replica.until(news, deadline);
    // The leader has told the sink already. The others stand by, so as not to compete with the command's own answer.
    if (!replica.leads())
      await replica.until(() => false, Math.min(deadline, replica.now() + replica.settings.heartbeatMs));
  }
  if (!replica.serving) return create(ReadRecordsResponseSchema);
  const { identity, state } = replica;
  return create(ReadRecordsResponseSchema, {
    clusterId: identity.clusterId,
    generation: identity.generation,
    records: recordsAfter(state, request.afterSequence, limits.pageRows),
    headSequence: head(),
    addresses: state.roster.members.map(({ address }) => address).filter(Boolean),
    current: current(),
    clusterVersion: state.roster.clusterVersion,
  });
}
