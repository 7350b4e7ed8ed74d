import { create } from "@bufbuild/protobuf";
import { AwaitAssignmentSchema } from "@quorate/api/internal/v1/control";
import { Reason } from "@quorate/api/v1/errors";
import {
  type GetAssignmentRequest,
  type GetAssignmentResponse,
  GetAssignmentResponseSchema,
} from "@quorate/api/v1/groups";
import { askLeader, isOver, noLeader, refusalOf } from "./ask-leader.ts";
import type { Caller, Refusable } from "./authority.ts";
import type { Cluster } from "./cluster.ts";
import { checkUpgraded } from "./confirm-version.ts";
import type { Question, Reply } from "./node-link.ts";
import { ask } from "./reads.ts";

/** The leader answers each poll even with no change, which shows that the link to it works. */
const pollMs = 1250;
/** With no word from a leader for this long, the worker is sent to another authority. */
const cutOffMs = 3000;
/** The part of a wait that is kept back for the answer's way to the caller. */
const answeringMs = 500;
/** What an answer that does not wait counts as in the queue. */
const rows = 100;

export async function getAssignment(
  cluster: Cluster,
  request: GetAssignmentRequest,
  caller: Caller,
): Promise<Refusable<GetAssignmentResponse>> {
  const tooEarly = await checkUpgraded(cluster, "GetAssignment", caller);
  if (tooEarly) return { refusal: tooEarly };
  const origin = { actor: caller.actor, prefix: caller.prefix ?? "" };
  const question = { case: "awaitAssignment", value: create(AwaitAssignmentSchema, { request, origin }) } as const;
  const reply = await (request.wait
    ? awaitChange(cluster, question, caller)
    : ask(cluster, question, { rows, stale: false }, caller));
  if (reply.case === "nothing")
    return { value: create(GetAssignmentResponseSchema, { version: request.afterVersion }) };
  return reply.case === "assignment" ? { value: reply.value } : { refusal: refusalOf(reply) };
}

async function awaitChange(cluster: Cluster, question: Question, caller: Caller): Promise<Reply> {
  const full = cluster.waits.check(caller.actor);
  if (full) return { case: "refusal", value: full };
  const waiting = {
    ...caller,
    deadline: caller.deadline - Math.min(answeringMs, (caller.deadline - cluster.now()) / 4),
  };
  cluster.waits.add(caller.actor, 1);
  try {
    let unchanged: Reply | undefined;
    for (let heardAt = cluster.now(); cluster.now() - heardAt < cutOffMs; ) {
      const deadline = Math.min(waiting.deadline, cluster.now() + pollMs);
      const reply = await askLeader(cluster, question, { ...waiting, deadline });
      if (reply.case === "nothing") [unchanged, heardAt] = [reply, cluster.now()];
      else if (reply.case !== "refusal" || reply.value.reason !== Reason.NO_LEADER) return reply;
      if (isOver(cluster, waiting)) return unchanged ?? reply;
    }
    return { case: "refusal", value: noLeader(cluster) };
  } finally {
    cluster.waits.add(caller.actor, -1);
  }
}
