import type { Identity } from "@quorate/api/storage/v1/identity";
import type { Payload } from "@quorate/api/storage/v1/log";
import { reluctanceOf } from "@quorate/policy";
import { type Base, type Durable, type Entry, isJoint, type Outgoing, Raft, type Write } from "@quorate/raft";
import { Conditions } from "@quorate/runtime/conditions";
import {
  type Applied,
  apply,
  clusterVersionIn,
  clusterVersionOf,
  memberOf,
  type Preparation,
  payloadOf,
  prepare,
  type State,
} from "@quorate/state";
import type { Transaction } from "@quorate/storage/disk";
import { EntryTracing } from "./entry-tracing.ts";
import { type Lifecycle, lifecycleOf } from "./lifecycle.ts";
import type { NodePorts, NodeSettings } from "./ports.ts";
import { ReplayReport } from "./replay-report.ts";

/** A long backlog is applied in slices of this size, so that heartbeats are answered in between. */
const applySliceBytes = 32 << 10;
/** A slice also ends once this many partitions have been rebalanced: a hundred joins fit in a few kilobytes. */
const applySlicePartitions = 8192;

/** How the other parts of a node take part in each turn of the replica. */
export interface Hooks {
  send(outgoing: Outgoing): void;
  /** What to add to a write that installs a snapshot. */
  install(): Transaction;
  applied(entry: Entry, payload: Payload, applied: Applied): void;
  turned(): void;
  isReachable(): boolean;
}

export interface Contents {
  readonly durable: Durable;
  /** As of the durable snapshot. */
  readonly state: State;
}

/** What the other parts may ask of Raft. Its insides, and driving it, are the replica's alone. */
export type Consensus = Omit<Raft, "state" | "tick" | "flush" | "written" | "restore" | "changeDisk">;

/** Drives the Raft core: sends what it says, writes what it says, and applies what it commits. */
export class Replica {
  readonly settings: NodeSettings;
  readonly ports: NodePorts;
  readonly #conditions: Conditions;
  readonly #tracing: EntryTracing;
  readonly #replay = new ReplayReport(() => this.#isReplaying());
  #identity: Identity;
  #lifecycle: Lifecycle;
  #raft: Raft;
  #state: State;
  #applied: number;
  /** Of the entry after `applied`, while that takes more than one turn. */
  #preparation: Preparation | undefined;
  #logged: { readonly entry: Entry | undefined; readonly version: number } = { entry: undefined, version: 1 };
  #hooks: Hooks | undefined;
  #awake = false;
  #timer: { at: number; cancel: () => void } | undefined;

  constructor(settings: NodeSettings, ports: NodePorts, identity: Identity, { durable, state }: Contents) {
    this.settings = settings;
    this.ports = ports;
    this.#identity = identity;
    this.#lifecycle = lifecycleOf(identity);
    this.#raft = this.#createRaft(durable);
    this.#state = state;
    this.#applied = durable.snapshot.index;
    this.#conditions = new Conditions(ports.clock);
    this.#tracing = new EntryTracing(ports, settings.name, this.#raft.commitIndex);
  }

  get identity(): Identity {
    return this.#identity;
  }

  get lifecycle(): Lifecycle {
    return this.#lifecycle;
  }

  get raft(): Consensus {
    return this.#raft;
  }

  /** As of `applied`. */
  get state(): Readonly<State> {
    return this.#state;
  }

  get applied(): number {
    return this.#applied;
  }

  get serving(): boolean {
    return this.#lifecycle.kind === "serving";
  }

  get stopped(): boolean {
    return this.#lifecycle.kind === "stopped";
  }

  /** It has an identity under which to answer its peers. */
  get listening(): boolean {
    return !this.stopped && this.#lifecycle.kind !== "switching";
  }

  get term(): number {
    return this.#raft.term;
  }

  get leader(): string | undefined {
    return this.serving ? this.#raft.leader : undefined;
  }

  /** It leads, and its state holds everything that earlier leaders committed. */
  get current(): boolean {
    return this.serving && this.#raft.leadsFrom(this.#applied);
  }

  /** A change of voters is in flight from its joint entry's append until its final entry applies. */
  get inTransition(): boolean {
    const { configuration, configurationIndex, previousConfiguration } = this.#raft.log;
    return isJoint(configuration) || (configurationIndex > this.#applied && isJoint(previousConfiguration));
  }

  /** The cluster version of the applied state. */
  get clusterVersion(): number {
    return clusterVersionOf(this.#state.roster);
  }

  /** The cluster version at the end of the log: what a peer must support to be sent it, and what a new entry may use. */
  get logVersion(): number {
    const entry = this.#raft.log.configurationEntry;
    if (entry !== this.#logged.entry) this.#logged = { entry, version: clusterVersionIn(entry) };
    return Math.max(this.#logged.version, this.clusterVersion);
  }

  now(): number {
    return this.ports.clock.now();
  }

  leads(term: number = this.term): boolean {
    return this.serving && this.#raft.leading && this.term === term;
  }

  run(hooks: Hooks): void {
    this.#hooks = hooks;
    this.wake();
  }

  /** Asks for a turn. All the input that arrives before it shares one write and one message a peer. */
  wake(): void {
    if (this.#awake || this.stopped) return;
    this.#awake = true;
    this.ports.clock.soon(() => this.guarded(() => this.#turn()));
  }

  /** Waits for a condition, which is looked at after each turn. False at the deadline, or on stopping. */
  async until(holds: () => boolean, deadline: number): Promise<boolean> {
    return (await this.#conditions.until(() => this.stopped || holds(), deadline)) && !this.stopped;
  }

  /** Takes a new identity once it is durable, together with the rest of the transaction. */
  async become(identity: Identity, transaction: Transaction = {}, contents?: Contents): Promise<void> {
    if (this.stopped) return;
    this.#lifecycle = { kind: "switching" };
    await this.ports.disk.commit({ ...transaction, identity });
    this.#assume(identity);
    this.#raft.changeDisk(identity.disk);
    if (contents) {
      this.#raft = this.#createRaft(contents.durable);
      this.#replaceState(contents.state, contents.durable.snapshot.index);
    }
    this.wake();
  }

  /** A blank node serves at once. The disk writes in order, so the identity is durable before any acknowledgement. */
  joinCluster(clusterId: string, generation: bigint): void {
    this.#assume({ ...this.#identity, clusterId, generation });
    this.spawn(this.ports.disk.commit({ identity: this.#identity }));
  }

  /** Takes a leader's snapshot in place of the log, unless the log has come to cover it. The next write installs it. */
  restore(base: Base, state: State): boolean {
    if (!this.serving || !this.#raft.restore(base)) return false;
    this.#replaceState(state, base.index);
    this.wake();
    return true;
  }

  guarded(run: () => void): void {
    try {
      run();
    } catch (error) {
      this.fail(error);
    }
  }

  spawn(task: Promise<unknown>): void {
    task.catch((error) => this.fail(error));
  }

  /** After a failed write or a broken invariant nothing can be trusted, so nothing is retried. */
  fail(error: unknown): void {
    if (this.stopped) return;
    this.halt();
    this.ports.fail(error instanceof Error ? error : new Error(String(error)));
  }

  halt(): void {
    this.#lifecycle = { kind: "stopped" };
    this.#timer?.cancel();
    this.#hooks?.turned();
    this.#conditions.check();
  }

  #turn(): void {
    this.#awake = false;
    if (!this.listening) return;
    if (this.serving) {
      // Timers are looked at only here, after any waiting input, so a stall is not taken for silence.
      this.#raft.tick();
      const { send, write } = this.#raft.flush();
      if (write) this.spawn(this.#write(write));
      for (const outgoing of send) this.#hooks?.send(this.#replay.mark(outgoing));
      this.#applySlice();
      const correction = this.#replay.takeCorrection();
      if (correction) this.#hooks?.send(correction);
      this.#armTimer();
    }
    this.#tracing.turned(this.leads());
    this.#hooks?.turned();
    this.#conditions.check();
  }

  #isReplaying(): boolean {
    const { log, commitIndex: commit } = this.#raft;
    if (this.logVersion < 2) return false;
    return log.slice(this.applied + 1, commit, this.settings.replayBytes).length < commit - this.applied;
  }

  async #write({ hardState, restore, entries }: Write): Promise<void> {
    const raft = this.#raft;
    const startedAt = this.now();
    const traced = this.#tracing.writing(entries, raft);
    await this.ports.disk.commit({ ...(restore && this.#hooks?.install()), hardState, entries });
    traced();
    this.ports.measure("disk", this.now() - startedAt);
    raft.written();
    this.wake();
  }

  #applySlice(): void {
    const { log, commitIndex: commit } = this.#raft;
    let rebalanced = 0;
    for (const entry of log.slice(this.applied + 1, commit, applySliceBytes)) {
      const payload = payloadOf(entry);
      this.#preparation ??= prepare(this.#state, entry, payload);
      const step = this.#preparation?.next();
      if (step && !step.done) break;
      this.#preparation = undefined;
      const span = this.#tracing.applying(entry, payload);
      const applied = apply(this.#state, entry, payload, step?.value);
      span?.end();
      this.#applied = entry.index;
      this.#hooks?.applied(entry, payload, applied);
      rebalanced += applied.rebalanced;
      if (rebalanced >= applySlicePartitions) break;
    }
    if (this.applied < commit) this.wake();
  }

  #replaceState(state: State, applied: number): void {
    this.#state = state;
    this.#applied = applied;
    this.#preparation = undefined;
  }

  /** A follower's deadline moves on with every append. The timer fires early rather than follow it. */
  #armTimer(): void {
    const at = this.#raft.deadline;
    if (this.#timer && this.#timer.at <= at) return;
    this.#timer?.cancel();
    const cancel = this.ports.clock.after(Math.max(1, Math.ceil(at - this.now())), () => {
      this.#timer = undefined;
      this.wake();
    });
    this.#timer = { at, cancel };
  }

  #assume(identity: Identity): void {
    this.#identity = identity;
    this.#replay.forget();
    if (!this.stopped) this.#lifecycle = lifecycleOf(identity);
  }

  #createRaft(durable: Durable): Raft {
    const { name, disk } = this.#identity;
    const { clock, random } = this.ports;
    const { heartbeatMs, electionMs } = this.settings;
    return new Raft({ name, disk }, durable, {
      heartbeatMs,
      electionMs,
      now: () => clock.now(),
      random: () => random.fraction(),
      isReachable: () => this.#hooks?.isReachable() ?? false,
      reluctanceOf: (voter) => {
        const roster = this.state.nextRoster ?? this.state.roster;
        // Members at cluster version 1 must agree on the order of elections with those that run the release.
        return clusterVersionOf(roster) > 1 ? reluctanceOf(roster, memberOf(roster, voter)) : 0;
      },
    });
  }
}
