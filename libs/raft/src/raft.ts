import { isJoint, towards, votesIn } from "./configuration.ts";
import { type Core, type Environment, type Leader, type Transfer, waitAtRandom } from "./core.ts";
import { onDisconnected, onElectionTimeout, onTakeOver, onVote, onVoteRequest } from "./election.ts";
import { onAppend, onOffer, restore } from "./follower.ts";
import { invariant } from "./invariant.ts";
import {
  advanceCommit,
  appendEntry,
  beginRound,
  confirmedRound,
  mayConfigure,
  onAck,
  onHeartbeatDue,
} from "./leader.ts";
import { Log, type ReadonlyLog } from "./log.ts";
import type { Message } from "./messages.ts";
import { type Outgoing, PendingEffects } from "./pending.ts";
import type { Progress } from "./progress.ts";
import { oldestNeeded, replicate } from "./replication.ts";
import { advanceTransfer, beginTransfer } from "./transfer.ts";
import type { Base, Configuration, Entry, HardState, MemberId, Write } from "./types.ts";

/** What a node had made durable. */
export interface Durable {
  readonly hardState: HardState;
  readonly snapshot: Base;
  readonly entries: readonly Entry[];
}

export interface Effects {
  readonly send: readonly Outgoing[];
  /** Call `written` once it is durable. No other write is issued until then. */
  readonly write: Write | undefined;
}

/** One node's part in Raft. Give it input, then call `flush` and carry out the effects. */
export class Raft {
  readonly #core: Core;

  constructor(self: MemberId, { hardState, snapshot, entries }: Durable, environment: Environment) {
    const log = new Log(snapshot);
    for (const entry of entries) log.append(entry);
    const commit = Math.max(hardState.commit, snapshot.index);
    invariant(commit <= log.lastIndex && hardState.term >= log.lastTerm, "the hard state agrees with the log");
    this.#core = {
      environment,
      log,
      pending: new PendingEffects(log.lastIndex, commit),
      self,
      term: hardState.term,
      vote: hardState.vote,
      commit,
      role: { kind: "follower", leader: undefined, heardAt: 0 },
      deadline: environment.now(),
      quickAttempts: 0,
      snapshot,
      wanted: undefined,
      lostData: false,
    };
    const soleVoter = log.configuration.voters.length === 1 && votesIn(log.configuration, self);
    if (!soleVoter) waitAtRandom(this.#core);
  }

  /** Its insides, for tests that check invariants. */
  get state(): Readonly<Core> {
    return this.#core;
  }

  get term(): number {
    return this.#core.term;
  }

  get commitIndex(): number {
    return this.#core.commit;
  }

  get durableIndex(): number {
    return this.#core.pending.durableIndex;
  }

  /** Where the newest durable snapshot ends. */
  get snapshotIndex(): number {
    return this.#core.snapshot.index;
  }

  /** The log, for reading only. */
  get log(): ReadonlyLog {
    return this.#core.log;
  }

  /** The effective configuration: the newest in the log, committed or not. */
  get configuration(): Configuration {
    return this.#core.log.configuration;
  }

  /** When `tick` next has something to do. */
  get deadline(): number {
    return this.#core.deadline;
  }

  /** A snapshot that a leader has offered, and that this node needs. */
  get wantedSnapshot(): Core["wanted"] {
    return this.#core.wanted;
  }

  /** This node holds less than it once acknowledged. */
  get lostData(): boolean {
    return this.#core.lostData;
  }

  /** What may be saved without any entry: its commit index is no further than the durable log. */
  get hardState(): HardState {
    const { term, vote, commit } = this.#core;
    return { term, vote, commit: Math.min(commit, this.durableIndex) };
  }

  get leader(): string | undefined {
    const { role, self } = this.#core;
    if (role.kind === "candidate") return undefined;
    return role.kind === "leader" ? self.name : role.leader;
  }

  get leading(): boolean {
    return this.#core.role.kind === "leader";
  }

  /** It leads, and has committed an entry of its term, so it knows everything that was committed before. */
  get established(): boolean {
    return this.leadsFrom(this.#core.commit);
  }

  /** It leads, and its term began at or before this index. */
  leadsFrom(index: number): boolean {
    const { role } = this.#core;
    return role.kind === "leader" && index >= role.openingIndex;
  }

  get mayPropose(): boolean {
    const { role } = this.#core;
    return role.kind === "leader" && role.transfer === undefined;
  }

  get mayConfigure(): boolean {
    const core = this.#core;
    return this.mayPropose && mayConfigure(core, this.#leader) && !isJoint(core.log.configuration);
  }

  /** The newest round that a quorum has acknowledged to this leader. */
  get confirmedRound(): number {
    return confirmedRound(this.#core, this.#leader);
  }

  /** The index after which some member still needs the log. */
  get oldestNeeded(): number {
    return this.leading ? oldestNeeded(this.#core, this.#leader) : Number.POSITIVE_INFINITY;
  }

  /** The link to this address has closed. Whoever answers next may have restarted, and must be seen to catch up. */
  lostTouch(address: string): void {
    const { role } = this.#core;
    if (role.kind !== "leader") return;
    for (const progress of role.progress.values()) {
      if (progress.seat.address === address) progress.caughtUpAt = Number.NEGATIVE_INFINITY;
    }
  }

  progressOf(name: string): Readonly<Progress> | undefined {
    const { role } = this.#core;
    return role.kind === "leader" ? role.progress.get(name) : undefined;
  }

  receive(from: MemberId, message: Message): void {
    const core = this.#core;
    if (message.kind === "append") onAppend(core, from, message);
    else if (message.kind === "ack") onAck(core, from, message);
    else if (message.kind === "offer") onOffer(core, from, message);
    else if (message.kind === "voteRequest") onVoteRequest(core, from, message);
    else if (message.kind === "vote") onVote(core, from, message);
    else onTakeOver(core, message satisfies { kind: "takeOver" });
  }

  /** Call at the `deadline`. An early call does nothing. */
  tick(): void {
    const core = this.#core;
    if (core.environment.now() < core.deadline) return;
    if (core.role.kind === "leader") onHeartbeatDue(core, core.role);
    else onElectionTimeout(core);
  }

  /** The connection on which this member was sending has closed. */
  disconnected(name: string): void {
    onDisconnected(this.#core, name);
  }

  written(): void {
    const core = this.#core;
    core.pending.written();
    if (core.role.kind === "leader") advanceCommit(core, core.role);
  }

  propose(data: Uint8Array): Entry {
    invariant(this.mayPropose, "only a leader that is not handing over proposes");
    return appendEntry(this.#core, this.#leader, data);
  }

  /** If the voters change, a joint entry is appended now and a final one, with the same data, later. */
  configure(target: Configuration, data: Uint8Array): Entry {
    invariant(this.mayConfigure, "one configuration is uncommitted at a time");
    invariant(target.voters.length > 0, "a configuration has a voter");
    return appendEntry(this.#core, this.#leader, data, towards(this.#core.log.configuration, target));
  }

  /** The number of a round that begins after this call. */
  beginRound(): number {
    return beginRound(this.#leader);
  }

  /** Hands over to the target, or to any voter. The data goes into the successor's first entry. */
  transfer(target?: string, data?: Uint8Array): Readonly<Transfer> {
    invariant(this.mayPropose, "one transfer at a time");
    return beginTransfer(this.#core, this.#leader, target, data);
  }

  /** A snapshot is durable, and the log is no longer needed through the given index. */
  compact(newest: Base, through: number): void {
    this.#core.snapshot = newest;
    this.#core.log.compactThrough(through);
  }

  /** Says whether the snapshot was taken in. If so, the next write installs it. */
  restore(snapshot: Base): boolean {
    return restore(this.#core, snapshot);
  }

  /** After `lostData`: this node is no longer the member that acknowledged and voted. */
  changeDisk(disk: string): void {
    this.#core.self = { name: this.#core.self.name, disk };
    this.#core.lostData = false;
  }

  flush(): Effects {
    const core = this.#core;
    const send = this.#takeMessages();
    if (core.role.kind === "leader") advanceTransfer(core, core.role);
    if (core.role.kind === "leader") replicate(core, core.role);
    send.push(...this.#takeMessages());
    const { term, vote, commit, environment } = core;
    const write = core.pending.takeWrite(core.log, { term, vote, commit }, environment.now(), environment.heartbeatMs);
    return { send, write };
  }

  /** Delivers the node's votes for itself, and returns the rest. */
  #takeMessages(): Outgoing[] {
    const { pending, self } = this.#core;
    const others: Outgoing[] = [];
    for (let ready = pending.takeMessages(); ready.length > 0; ready = pending.takeMessages()) {
      for (const outgoing of ready) {
        if (outgoing.to.name === self.name) this.receive(outgoing.to, outgoing.message);
        else others.push(outgoing);
      }
    }
    return others;
  }

  get #leader(): Leader {
    const { role } = this.#core;
    invariant(role.kind === "leader", "this node leads");
    return role;
  }
}
