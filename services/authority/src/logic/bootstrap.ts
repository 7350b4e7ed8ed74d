import { create } from "@bufbuild/protobuf";
import type { Origin } from "@quorate/api/storage/v1/log";
import { Reason } from "@quorate/api/v1/errors";
import { type BootstrapRequest, EffectSchema, Outcome, ReceiptSchema } from "@quorate/api/v1/membership";
import { reviewBootstrap, toChange } from "@quorate/policy";
import { isRefusal, traceIdOf, votersOf } from "@quorate/state";
import { isOver, noLeader, outcomeUnknown } from "./ask-leader.ts";
import type { Caller, Changed, Refusable } from "./authority.ts";
import { ChangeRun } from "./change-run.ts";
import type { Cluster } from "./cluster.ts";
import { pollNodes } from "./poll-nodes.ts";

const pollMs = 2000;
const leaderPatienceMs = 3000;

export async function bootstrap(
  cluster: Cluster,
  request: BootstrapRequest,
  origin: Origin,
  caller: Caller,
): Promise<Refusable<Changed>> {
  let inDoubt = false;
  while (!isOver(cluster, caller)) {
    const answers = await pollNodes(cluster, Math.min(pollMs, (caller.deadline - cluster.now()) / 2));
    const asked = [
      ...cluster.seeds,
      ...[...answers].filter(([, { notice }]) => cluster.owns(notice)).map(([address]) => address),
    ];
    const reviewing = cluster.ports.tracer.child("policy.review", caller.traceparent);
    const founding = reviewBootstrap(
      new Map(asked.map((address) => [address, answers.get(address)?.notice.profile])),
      request,
    );
    reviewing.end(isRefusal(founding) ? Reason[founding.reason] : undefined);
    if (!founding) return alreadyFounded(cluster, request, origin, caller, inDoubt);
    if (isRefusal(founding)) return { refusal: inDoubt ? outcomeUnknown : founding };

    const effect = create(EffectSchema, { newVoters: [founding.name] });
    if (request.dryRun) return { value: { effect } };
    const change = toChange(founding.step, "bootstrap", founding.name, origin);
    const span = cluster.ports.tracer.child("propose", caller.traceparent);
    const founder = cluster.links.get(founding.address);
    const reply = await founder?.call(
      { case: "found", value: change },
      caller.deadline - cluster.now(),
      span.traceparent,
    );
    span.end();
    if (reply?.case === "receipt") return { value: { receipt: reply.value, effect } };
    inDoubt ||= reply?.case === "unknown";
    await cluster.until(() => cluster.id !== "", Math.min(caller.deadline, cluster.now() + 50));
  }
  return { refusal: inDoubt ? outcomeUnknown : noLeader(cluster) };
}

/** With a leader this is an audited command. Without one it still succeeds: there is a cluster. */
async function alreadyFounded(
  cluster: Cluster,
  request: BootstrapRequest,
  origin: Origin,
  caller: Caller,
  inDoubt: boolean,
): Promise<Refusable<Changed>> {
  const deadline = Math.min(caller.deadline, cluster.now() + leaderPatienceMs);
  const end = await new ChangeRun(cluster, { kind: "bootstrap", request }, origin, { ...caller, deadline }).run();
  if (!end.refusal) return end;
  if (inDoubt) return { refusal: outcomeUnknown };
  if (end.refusal.reason !== Reason.NO_LEADER && end.refusal.reason !== Reason.OUTCOME_UNKNOWN) return end;
  const voters = votersOf(cluster.roster);
  const facts = { rosterVersion: cluster.roster.version, oldVoters: voters, newVoters: voters };
  const receipt = create(ReceiptSchema, {
    ...facts,
    outcome: Outcome.NO_CHANGE,
    traceId: traceIdOf(caller.traceparent),
  });
  return {
    value: {
      receipt: request.dryRun ? undefined : receipt,
      effect: create(EffectSchema, { ...facts, noChange: true }),
    },
  };
}
