import type { Proposal } from "@quorate/api/internal/v1/control";
import type { Change } from "@quorate/api/storage/v1/log";
import { Reason, type Refusal } from "@quorate/api/v1/errors";
import { changesVoters } from "@quorate/policy";
import type { Span } from "@quorate/runtime/ports";
import { checkTokens, configurationOf, keyReused, memberOf, refuse, storedReceipt, traceIdOf } from "@quorate/state";
import { nothing, type Reply, refused, retry, unknown } from "../answers.ts";
import type { ConnectedServices } from "../connected-services.ts";
import type { Links } from "../peers/links.ts";
import type { Sightings } from "../peers/sightings.ts";
import type { Replica } from "../replica.ts";
import { checkClusterVersion, checkOrphans, checkQuorum, checkReceipts, checkRoster } from "./guards.ts";
import type { Proposer } from "./proposer.ts";

export interface ChangesParts {
  readonly proposer: Proposer;
  readonly links: Links;
  readonly sightings: Sightings;
  readonly services: ConnectedServices;
}

/** One proposal on its way through the leader. */
interface Attempt {
  readonly proposal: Proposal;
  readonly change: Change;
  readonly term: number;
  readonly deadline: number;
  readonly span: Span;
}

/**
 * Takes membership changes, an operator's and the autopilot's alike, one at a time: each is guarded
 * and appended only when everything before it has applied.
 */
export class Changes {
  readonly #replica: Replica;
  readonly #parts: ChangesParts;
  #busy = false;
  #lastAppended = { term: 0, index: 0 };

  constructor(replica: Replica, parts: ChangesParts) {
    this.#replica = replica;
    this.#parts = parts;
  }

  async propose(proposal: Proposal, traceparent: string, deadline: number): Promise<Reply> {
    const { ports, term, identity } = this.#replica;
    const { change } = proposal;
    if (!change) return refused(refuse("INVALID_REQUEST", "the proposal has no change"));
    const attributes = { "quorate.member": identity.name, "quorate.command": change.command, "raft.term": term };
    const span = ports.tracer.child("raft.propose", traceparent, attributes);
    const reply = await this.#inTurn({ proposal, change, term, deadline, span });
    span.end(reply.case === "refusal" ? Reason[reply.value.reason] : reply === unknown ? "OUTCOME_UNKNOWN" : undefined);
    return reply;
  }

  async #inTurn(attempt: Attempt): Promise<Reply> {
    const replica = this.#replica;
    const free = (): boolean => !this.#busy && this.#settled();
    while (!this.#overtaken(attempt) && !free()) {
      await replica.until(() => this.#overtaken(attempt) || free(), attempt.deadline);
    }
    if (this.#overtaken(attempt)) return retry;
    this.#busy = true;
    try {
      return await this.#run(attempt);
    } finally {
      this.#busy = false;
      this.#parts.proposer.resume();
      replica.wake();
    }
  }

  async #run(attempt: Attempt): Promise<Reply> {
    const { proposal, change, span } = attempt;
    const stored = proposal.dryRun ? undefined : storedReceipt(this.#replica.state, change.origin);
    if (stored && stored.origin?.fingerprint !== change.origin?.fingerprint) return refused(keyReused);
    if (stored?.receipt) return { case: "receipt", value: stored.receipt };

    const guarding = this.#replica.ports.tracer.child("raft.guards", span.traceparent);
    const refusal = await this.#guard(attempt);
    guarding.end(refusal && Reason[refusal.reason]);
    if (!this.#replica.leads(attempt.term)) return retry;
    if (refusal) return refused(refusal);
    if (this.#overtaken(attempt) || !this.#settled()) return retry;
    if (proposal.dryRun) return nothing;
    const timeMs = BigInt(this.#replica.ports.clock.wall());
    const data = this.#parts.proposer.encode({ case: "change", value: { ...change, timeMs } }, span.traceparent);
    return proposal.successor ? this.#handOver(attempt, data) : this.#append(attempt, data);
  }

  async #guard({ change, deadline }: Attempt): Promise<Refusal | undefined> {
    const replica = this.#replica;
    const { proposer, links, sightings, services } = this.#parts;
    const next = change.roster;
    const refusal = checkReceipts(replica.state, change, proposer.clusterClock()) ?? checkTokens(replica.state, change);
    if (refusal || !next) return refusal;
    return (
      checkRoster(replica.state, next) ??
      (await checkClusterVersion(replica, sightings, services, next)) ??
      (await checkQuorum(replica, links, next, deadline)) ??
      (await checkOrphans(replica, proposer, next, change, deadline))
    );
  }

  async #append({ change, term, deadline, span }: Attempt, data: Uint8Array): Promise<Reply> {
    const replica = this.#replica;
    const { raft, ports, settings } = replica;
    const addressIn = (roster = replica.state.roster): string | undefined => memberOf(roster, settings.name)?.address;
    const movedAway = ![addressIn(), settings.address].includes(addressIn(change.roster));
    const { index } = change.roster ? raft.configure(configurationOf(change.roster), data) : raft.propose(data);
    const startedAt = replica.now();
    this.#lastAppended = { term, index };
    this.#parts.proposer.resume();
    span.set({ "raft.index": index });
    replica.wake();
    const done = (): boolean =>
      replica.applied >= index && raft.log.termAt(index) === term && !replica.state.nextRoster;
    // A leader that removes itself may be told to retire while it still moves its keys, and then applies no more.
    const applying = (): boolean => replica.serving && replica.applied < raft.commitIndex;
    await replica.until(() => done() || (!replica.leads(term) && !applying()), deadline);
    if (!done()) return unknown;
    ports.measure("commit", replica.now() - startedAt);
    const { command, target, origin } = change;
    const about = { command, target, actor: origin?.actor ?? "", term, index, traceId: traceIdOf(span.traceparent) };
    if (command) ports.log.info(about, "committed");
    if (movedAway) this.#stepAside();
    const receipt = storedReceipt(replica.state, origin)?.receipt;
    return receipt ? { case: "receipt", value: receipt } : nothing;
  }

  /** The receipt is written by the successor, so all that this node can report is that it let go. */
  async #handOver({ proposal, term, deadline }: Attempt, data: Uint8Array): Promise<Reply> {
    const replica = this.#replica;
    const transfer = replica.raft.transfer(proposal.successor, data);
    replica.wake();
    const ended = await replica.until(() => !replica.leads(term) || replica.raft.mayPropose, deadline);
    if (transfer.told || !ended) return unknown;
    if (!replica.leads(term)) return retry;
    return refused(refuse("NODE_UNREACHABLE", `${proposal.successor} did not catch up in time to take over`));
  }

  /** A leader dials out, so it would never notice that nothing reaches it at its new address. */
  #stepAside(): void {
    const { raft } = this.#replica;
    if (raft.mayPropose && raft.configuration.voters.length > 1) raft.transfer();
  }

  #settled(): boolean {
    const { current, raft, applied, term } = this.#replica;
    const ownApplied = this.#lastAppended.term !== term || applied >= this.#lastAppended.index;
    return current && raft.mayConfigure && applied >= raft.log.configurationIndex && ownApplied;
  }

  /** The proposal was reviewed against something that no longer holds. */
  #overtaken({ proposal, change, term, deadline }: Attempt): boolean {
    const replica = this.#replica;
    const { roster, rosterIndex } = replica.state;
    if (!replica.leads(term) || replica.now() >= deadline) return true;
    if (replica.current && BigInt(rosterIndex) !== proposal.rosterIndex) return true;
    return replica.inTransition && changesVoters(roster, change.roster);
  }
}
