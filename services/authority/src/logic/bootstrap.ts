import { create } from "@bufbuild/protobuf";
import type { Origin } from "@quorate/api/storage/v1/log";
import { Reason } from "@quorate/api/v1/errors";
import { type BootstrapRequest, EffectSchema, Outcome, ReceiptSchema } from "@quorate/api/v1/membership";
import { type Predecessor, reviewBootstrap, reviewSuccession, toChange } from "@quorate/policy";
import { sleep } from "@quorate/runtime/conditions";
import { isRefusal, maxLeaseMs, traceIdOf, votersOf } from "@quorate/state";
import { isOver, noLeader, outcomeUnknown } from "./ask-leader.ts";
import type { Caller, Changed, Refusable } from "./authority.ts";
import { ChangeRun } from "./change-run.ts";
import type { Cluster } from "./cluster.ts";
import { pollNodes } from "./poll-nodes.ts";
import type { History } from "./ports.ts";

const pollMs = 2000;
const leaderPatienceMs = 3000;
/** A sink that starts together with the nodes gets this long to answer. One that is down stops nothing. */
const sinkPatienceMs = 5000;

export async function bootstrap(
  cluster: Cluster,
  request: BootstrapRequest,
  origin: Origin,
  caller: Caller,
): Promise<Refusable<Changed>> {
  let inDoubt = false;
  const poll = () => pollNodes(cluster, Math.min(pollMs, (caller.deadline - cluster.now()) / 2));
  while (!isOver(cluster, caller)) {
    const answers = await poll();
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
    const predecessor = await predecessorOf(cluster, caller);
    const succession = reviewSuccession(founding, request, predecessor, cluster.ports.clock.wall());
    if (isRefusal(succession)) {
      // Another authority may have founded it since the nodes were asked.
      const since = [...(await poll()).values()];
      if (since.some(({ notice }) => cluster.owns(notice))) continue;
      return { refusal: inDoubt ? outcomeUnknown : succession };
    }

    const effect = create(EffectSchema, { newVoters: [founding.name] });
    if (request.dryRun) return { value: { effect } };
    const change = { ...toChange(founding.step, "bootstrap", founding.name, origin), succession };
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

/** The later of what this authority and the sink remember. */
async function predecessorOf(cluster: Cluster, caller: Caller): Promise<Predecessor | undefined> {
  const { askSink, clock } = cluster.ports;
  const giveUpAt = cluster.now() + Math.min(sinkPatienceMs, (caller.deadline - cluster.now()) / 2);
  let remembered: History | undefined;
  while (askSink && !remembered && cluster.now() < giveUpAt) {
    remembered = await askSink(giveUpAt - cluster.now());
    if (!remembered) await sleep(clock, 100);
  }
  if (remembered && remembered.generation > cluster.generation) return { ...remembered, maxLeaseMs: 0 };
  if (cluster.id === "") return undefined;
  return { clusterId: cluster.id, generation: cluster.generation, maxLeaseMs: maxLeaseMs(cluster.roster) };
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
