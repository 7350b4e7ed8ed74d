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
const pollMs = 1000;
/** With no word from a leader for this long, a caller that can find its place again is sent to another authority. */
const cutOffMs = 3000;

/** The line is replicated. The authority only watches its caller's place in it, and gives it up. */
export async function acquire(
  cluster: Cluster,
  writes: Writes,
  request: AcquireLeaseRequest,
  caller: Caller,
): Promise<Refusable<Result>> {
  const command = create(CommandSchema, { kind: { case: "acquire", value: request } });
  if (!request.wait) return writes.one(command, caller);
  const full = cluster.waits.check(caller.actor);
  if (full) return { refusal: full };
  cluster.waits.add(caller.actor, 1);
  try {
    const remaining = caller.deadline - cluster.now();
    const asked = await writes.one(command, caller, Math.max(1, remaining));
    if (asked.refusal || asked.value.lease) return asked;

    const ticket = create(TicketSchema, { lease: request.name, number: asked.value.ticket });
    const waiting = { ...caller, deadline: caller.deadline - Math.min(leavingMs, remaining / 4) };
    const patienceMs = request.idempotencyKey ? cutOffMs : Number.POSITIVE_INFINITY;
    const ended = await Promise.race([awaitTurn(cluster, ticket, waiting, patienceMs), departure(caller)]);
    if (!ended && !isOver(cluster, waiting)) return { refusal: outcomeUnknown };
    const turn = ended && !caller.signal?.aborted ? ended : await leave(cluster, writes, ticket, caller);
    return turn?.lease ? { value: turn } : { refusal: turn?.refusal ?? outcomeUnknown };
  } finally {
    cluster.waits.add(caller.actor, -1);
  }
}

async function awaitTurn(
  cluster: Cluster,
  ticket: Ticket,
  caller: Caller,
  patienceMs: number,
): Promise<Result | undefined> {
  for (let heardAt = cluster.now(); !isOver(cluster, caller) && cluster.now() - heardAt < patienceMs; ) {
    const deadline = Math.min(caller.deadline, cluster.now() + pollMs);
    const reply = await askLeader(cluster, { case: "awaitTurn", value: ticket }, { ...caller, deadline });
    if (reply.case === "results") return reply.value.results[0];
    if (reply.case === "refusal" && reply.value.reason === Reason.NO_LEADER) continue;
    if (reply.case === "refusal") await cluster.until(() => false, deadline);
    heardAt = cluster.now();
  }
  return undefined;
}

function departure({ signal }: Caller): Promise<undefined> {
  return new Promise((resolve) => signal?.addEventListener("abort", () => resolve(undefined)));
}

/** Also for a caller that has gone, or the lease would pass to nobody for a whole `ttl`. */
async function leave(cluster: Cluster, writes: Writes, ticket: Ticket, caller: Caller): Promise<Result | undefined> {
  const left = await writes.send(create(BatchSchema, { withdraw: ticket }), { ...caller, signal: undefined });
  return left.refusal ? undefined : awaitTurn(cluster, ticket, caller, Number.POSITIVE_INFINITY);
}
