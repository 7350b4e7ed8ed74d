import { create } from "@bufbuild/protobuf";
import { type Change, PayloadSchema } from "@quorate/api/storage/v1/log";
import { configurationOf, emptyState, encodePayload, storedReceipt } from "@quorate/state";
import { type Reply, retry, unknown } from "./answers.ts";
import type { Replica } from "./replica.ts";
import { noSnapshot } from "./snapshots/format.ts";

/** Makes a blank node the sole voter of a new cluster, in one write. */
export async function bootstrap(
  replica: Replica,
  change: Change,
  traceparent: string,
  deadline: number,
): Promise<Reply> {
  const { identity, ports } = replica;
  if (replica.lifecycle.kind !== "blank" || change.roster?.members[0]?.disk !== identity.disk) return retry;
  const attributes = { "quorate.member": identity.name, "raft.term": 1, "raft.index": 1 };
  const span = ports.tracer.child("raft.propose", traceparent, attributes);
  const value = { ...change, timeMs: BigInt(ports.clock.wall()) };
  const payload = create(PayloadSchema, { traceparent: span.traceparent, kind: { case: "change", value } });
  const configuration = configurationOf(change.roster);
  const entries = [{ index: 1, term: 1, data: encodePayload(payload), configuration }];
  const hardState = { term: 1, vote: "", commit: 1 };
  const clusterId = ports.random.id();
  const writing = ports.tracer.child("disk.write", span.traceparent, attributes);
  await replica.become(
    { ...identity, clusterId, generation: change.succession?.generation ?? 1n },
    { hardState, entries },
    { durable: { hardState, snapshot: noSnapshot, entries }, state: emptyState() },
  );
  writing.end();
  ports.log.info({ clusterId }, "founded a cluster");
  await replica.until(() => replica.current, deadline);
  span.end();
  const receipt = storedReceipt(replica.state, change.origin)?.receipt;
  return receipt ? { case: "receipt", value: receipt } : unknown;
}
