import { create } from "@bufbuild/protobuf";
import { ObserveSchema, ProposalSchema, type View } from "@quorate/api/internal/v1/control";
import type { Profile } from "@quorate/api/internal/v1/peer";
import type { Origin } from "@quorate/api/storage/v1/log";
import { Reason, type Refusal } from "@quorate/api/v1/errors";
import type { Effect } from "@quorate/api/v1/membership";
import {
  addressesToProbe,
  effectOf,
  isDryRun,
  isHealthy,
  type MembershipCommand,
  refuseAsLate,
  review,
  type Situation,
  type Step,
  targetOf,
  toChange,
  whyNotReady,
} from "@quorate/policy";
import { isRefusal, keyReused, memberOf, noRoster, refuse } from "@quorate/state";
import { askLeader, isOver, outcomeUnknown, refusalOf, tellLeader } from "./ask-leader.ts";
import type { Caller, Changed, Refusable } from "./authority.ts";
import type { Cluster } from "./cluster.ts";
import type { Question, Reply } from "./node-link.ts";

/** A round ends the command, or ends with undefined so that the next one looks again. */
type RoundEnd = Refusable<Changed> | undefined;

/**
 * Carries one membership command through: observe the leader, review, propose against the roster
 * that was reviewed, and look again whenever it has moved. Nothing is locked, here or anywhere.
 */
export class ChangeRun {
  readonly #cluster: Cluster;
  readonly #command: MembershipCommand;
  readonly #origin: Origin;
  readonly #caller: Caller;
  readonly #dryRun: boolean;
  #expectedVersion: bigint | undefined;
  #effect: Effect | undefined;
  #awaiting: { awaitMember?: string; awaitTransition?: boolean } = {};
  /** What to answer if time runs out while a learner is awaited. */
  #notReady: Refusal | undefined;
  /** The last step may have been appended. From then on only a receipt ends the doubt. */
  #lastInDoubt = false;
  /** An earlier step, reviewed at this roster index, may have been appended. */
  #stepInDoubt: bigint | undefined;
  /** A reseat has taken this member's vote, which no refusal may hide. */
  #unseated: string | undefined;

  constructor(cluster: Cluster, command: MembershipCommand, origin: Origin, caller: Caller) {
    const { request } = command;
    this.#cluster = cluster;
    this.#command = command;
    this.#origin = origin;
    this.#caller = caller;
    this.#dryRun = isDryRun(command);
    this.#expectedVersion = "expectedVersion" in request ? request.expectedVersion : undefined;
  }

  async run(): Promise<Refusable<Changed>> {
    let end: RoundEnd;
    while (!end) end = await this.#round();
    if (!end.refusal) return end;
    if (this.#lastInDoubt || this.#stepInDoubt !== undefined) return { refusal: outcomeUnknown };
    const timedOut = end.refusal.reason === Reason.NO_LEADER && isOver(this.#cluster, this.#caller);
    const refusal = (timedOut && this.#cluster.leader && this.#notReady) || end.refusal;
    if (!this.#unseated) return { refusal };
    const left = `${this.#unseated} is a learner for now, and votes again once this command is run to its end`;
    return { refusal: { ...refusal, message: `${refusal.message}; ${left}` } };
  }

  async #round(): Promise<RoundEnd> {
    const view = await this.#observe();
    if (isRefusal(view)) return { refusal: view };
    const { stored, transition, transitionFingerprint, roster = noRoster } = view;
    if (view.rosterIndex !== this.#stepInDoubt) this.#stepInDoubt = undefined;
    const { kind, request } = this.#command;
    this.#unseated = kind === "reseat" && memberOf(roster, request.name)?.reseating ? request.name : undefined;
    if (stored && !this.#dryRun) {
      if (stored.origin?.fingerprint !== this.#origin.fingerprint) return { refusal: keyReused };
      if (stored.receipt) return { value: { receipt: stored.receipt, effect: this.#effect } };
      this.#expectedVersion = undefined;
    }
    if (transition && transitionFingerprint === this.#origin.fingerprint && !this.#dryRun) {
      this.#awaiting = { awaitTransition: true };
      this.#expectedVersion = undefined;
      this.#lastInDoubt = true;
      return undefined;
    }
    if (this.#expectedVersion !== undefined && this.#expectedVersion !== roster.version) {
      const message = `the roster is at version ${roster.version}, not ${this.#expectedVersion}: look at it again`;
      return { refusal: refuse("STALE_ROSTER", message) };
    }

    const situation = await this.#probe(view);
    if (isRefusal(situation)) return { refusal: situation };
    const span = this.#cluster.ports.tracer.child("policy.review", this.#caller.traceparent, {
      "quorate.roster_version": Number(roster.version),
    });
    const step = review(situation, this.#command);
    span.end(isRefusal(step) ? Reason[step.reason] : undefined);
    if (isRefusal(step)) return { refusal: step };
    const effect = effectOf(situation, step);
    if (step.awaits && !isHealthy(view, step.awaits)) return this.#awaitCatchUp(view, step.awaits, effect);
    this.#notReady = undefined;
    return this.#propose(view, step, effect);
  }

  async #observe(): Promise<View | Refusal> {
    const { awaitMember, awaitTransition } = this.#awaiting;
    const lease = this.#command.kind === "revoke-lease" ? this.#command.request.lease : "";
    const applying = this.#command.kind === "apply" && !this.#dryRun;
    const value = create(ObserveSchema, { origin: this.#origin, awaitMember, awaitTransition, lease, applying });
    this.#awaiting = {};
    const name = awaitMember ? "await.catch_up" : awaitTransition ? "await.transition" : "observe";
    const reply = await this.#traced(name, { case: "observe", value }, askLeader);
    return reply.case === "view" ? this.#cluster.withVersions(reply.value) : refusalOf(reply);
  }

  async #probe(view: View): Promise<Situation | Refusal> {
    const occupants = new Map<string, Profile>();
    const probes = addressesToProbe(view, this.#command).map(async (address) => {
      const ask = (): Promise<Reply> => this.#traced("probe", { case: "probe", value: address }, askLeader);
      let reply = await ask();
      // Silence refuses a whole apply, and the first try may have gone on opening the connection.
      if (this.#command.kind === "apply" && reply.case !== "profile" && reply.case !== "refusal") reply = await ask();
      if (reply.case === "profile") occupants.set(address, reply.value);
      return reply.case === "refusal" ? reply.value : undefined;
    });
    const { actor, fingerprint } = this.#origin;
    const caller = { actor, fingerprint, traceparent: this.#caller.traceparent };
    return (await Promise.all(probes)).find(Boolean) ?? { view, roster: view.roster ?? noRoster, occupants, caller };
  }

  #awaitCatchUp(view: View, name: string, effect: Effect): RoundEnd {
    if (this.#dryRun) {
      effect.warnings.push(`${name} is not ready, so the command would wait for it: ${whyNotReady(view, name)}`);
      return { value: { effect } };
    }
    this.#notReady = refuseAsLate(view, this.#command, name, this.#unseated !== undefined);
    this.#awaiting = { awaitMember: name };
    return undefined;
  }

  async #propose({ rosterIndex, roster }: View, step: Step, effect: Effect): Promise<RoundEnd> {
    const change = toChange(step, this.#command.kind, targetOf(this.#command), this.#origin);
    const value = create(ProposalSchema, { change, rosterIndex, dryRun: this.#dryRun, successor: step.successor });
    const resumed = this.#command.kind === "apply" && !this.#dryRun ? roster?.application?.traceparent : undefined;
    const reply = await this.#traced("propose", { case: "propose", value }, tellLeader, resumed);
    if (reply.case === "refusal") {
      // The learner fell silent just now. It may still come back in time.
      if (reply.value.reason !== Reason.LEARNER_NOT_READY || this.#dryRun) return { refusal: reply.value };
      this.#notReady = reply.value;
      return undefined;
    }
    if (reply.case === "retry") return undefined;
    if (this.#dryRun) return reply.case === "nothing" ? { value: { effect } } : undefined;
    // The first step's effect covers the whole command, but a transfer may pick another voter when it tries again.
    if (!this.#effect || step.successor) this.#effect = effect;
    if (reply.case === "receipt") return { value: { receipt: reply.value, effect: this.#effect } };
    if (!change.partial) this.#lastInDoubt = true;
    // A transfer on the way changes nothing that a refusal would deny.
    else if (reply.case === "unknown" && step.roster) this.#stepInDoubt = rosterIndex;
    return undefined;
  }

  async #traced(
    name: string,
    question: Question,
    send: typeof tellLeader,
    parent = this.#caller.traceparent,
  ): Promise<Reply> {
    const span = this.#cluster.ports.tracer.child(name, parent);
    const reply = await send(this.#cluster, question, { ...this.#caller, traceparent: span.traceparent });
    span.end(reply.case === "refusal" ? Reason[reply.value.reason] : undefined);
    return reply;
  }
}
