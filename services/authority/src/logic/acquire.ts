import { create } from "@bufbuild/protobuf";
import { BatchSchema, type Ticket, TicketSchema } from "@quorate/api/storage/v1/log";
import { Reason } from "@quorate/api/v1/errors";
import { type AcquireLeaseRequest, CommandSchema, type Result } from "@quorate/api/v1/ownership";
import { askLeader, isOver, outcomeUnknown } from "./ask-leader.ts";
import type { Caller, Refusable } from "./authority.ts";
import type { Cluster } from "./cluster.ts";
import type { Writes } from "./writes.ts";

/** The part of a wait that is kept back for leaving the line. */
const leavingMs = 500;
const abortPollMs = 500;

/** The line is replicated. The authority only watches its caller's place in it, and gives it up. */
export async function acquire(
  cluster: Cluster,
  writes: Writes,
  request: AcquireLeaseRequest,
  caller: Caller,
): Promise<Refusable<Result>> {
  const remaining = caller.deadline - cluster.now();
  const command = create(CommandSchema, { kind: { case: "acquire", value: request } });
  const asked = await writes.one(command, caller, request.wait ? Math.max(1, remaining) : 0);
  if (asked.refusal || asked.value.lease) return asked;

  const ticket = create(TicketSchema, { lease: request.name, number: asked.value.ticket });
  const waiting = { ...caller, deadline: caller.deadline - Math.min(leavingMs, remaining / 4) };
  const turn = (await awaitTurn(cluster, ticket, waiting)) ?? (await leave(cluster, writes, ticket, caller));
  return turn?.lease ? { value: turn } : { refusal: turn?.refusal ?? outcomeUnknown };
}

async function awaitTurn(cluster: Cluster, ticket: Ticket, caller: Caller): Promise<Result | undefined> {
  while (!isOver(cluster, caller)) {
    const deadline = Math.min(caller.deadline, cluster.now() + abortPollMs);
    const reply = await askLeader(cluster, { case: "awaitTurn", value: ticket }, { ...caller, deadline });
    if (reply.case === "results") return reply.value.results[0];
    if (reply.case === "refusal" && reply.value.reason !== Reason.NO_LEADER) await cluster.until(() => false, deadline);
  }
  return undefined;
}

/** Also for a caller that has gone, or the lease would pass to nobody for a whole `ttl`. */
async function leave(cluster: Cluster, writes: Writes, ticket: Ticket, caller: Caller): Promise<Result | undefined> {
  const left = await writes.send(create(BatchSchema, { withdraw: ticket }), { ...caller, signal: undefined });
  return left.refusal ? undefined : awaitTurn(cluster, ticket, caller);
}
