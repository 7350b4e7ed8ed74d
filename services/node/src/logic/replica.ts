import type { Identity } from "@quorate/api/storage/v1/identity";
import { type Durable, type Entry, type Outgoing, Raft, type Write } from "@quorate/raft";
import { Conditions } from "@quorate/runtime/conditions";
import { type Applied, apply, payloadOf, type State } from "@quorate/state";
import type { Transaction } from "@quorate/storage/disk";
import { EntryTracing } from "./entry-tracing.ts";
import type { NodePorts, NodeSettings } from "./ports.ts";

/** A long backlog is applied in slices of this size, so that heartbeats are answered in between. */
const applySliceBytes = 32 << 10;

/** How the other parts of a node take part in each turn of the replica. */
export interface Hooks {
  send(outgoing: Outgoing): void;
  /** What to add to a write that installs a snapshot. */
  install(): Transaction;
  applied(entry: Entry, applied: Applied): void;
  turned(): void;
}

export interface Contents {
  readonly identity: Identity;
  readonly durable: Durable;
  /** As of the durable snapshot. */
  readonly state: State;
}

/** Drives the Raft core: sends what it says, writes what it says, and applies what it commits. */
export class Replica {
  readonly settings: NodeSettings;
  readonly ports: NodePorts;
  identity: Identity;
  raft: Raft;
  state: State;
  applied: number;
  stopped = false;
  /** While a new identity is being written, the node acts as neither the old nor the new. */
  frozen = false;
  readonly #conditions: Conditions;
  readonly #tracing: EntryTracing;
  #hooks: Hooks | undefined;
  #awake = false;
  #timer: { at: number; cancel: () => void } | undefined;

  constructor(settings: NodeSettings, ports: NodePorts, contents: Contents) {
    this.settings = settings;
    this.ports = ports;
    this.identity = contents.identity;
    this.raft = this.#createRaft(contents);
    this.state = contents.state;
    this.applied = contents.durable.snapshot.index;
    this.#conditions = new Conditions(ports.clock);
    this.#tracing = new EntryTracing(ports, settings.name, this.raft.state.commit);
  }

  /** It takes part in Raft. */
  get serving(): boolean {
    const { clusterId, retired, supersededBy, recovery } = this.identity;
    return !this.stopped && !this.frozen && clusterId !== "" && !retired && supersededBy === 0n && !recovery;
  }

  get term(): number {
    return this.raft.state.term;
  }

  now(): number {
    return this.ports.clock.now();
  }

  leads(term: number = this.term): boolean {
    return this.serving && this.raft.leading && this.term === term;
  }

  /** It leads, and its state holds everything that earlier leaders committed. */
  get current(): boolean {
    const { role } = this.raft.state;
    return this.serving && role.kind === "leader" && this.applied >= role.openingIndex;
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
  async become(
    identity: Identity,
    transaction: Transaction = {},
    contents?: Omit<Contents, "identity">,
  ): Promise<void> {
    this.frozen = true;
    await this.ports.disk.commit({ ...transaction, identity });
    this.frozen = false;
    this.identity = identity;
    this.raft.changeDisk(identity.disk);
    if (contents) {
      this.raft = this.#createRaft({ identity, ...contents });
      this.state = contents.state;
      this.applied = contents.durable.snapshot.index;
    }
    this.wake();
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
    this.stopped = true;
    this.#timer?.cancel();
    this.#hooks?.turned();
    this.#conditions.check();
  }

  #turn(): void {
    this.#awake = false;
    if (this.stopped || this.frozen) return;
    if (this.serving) {
      // Timers are looked at only here, after any waiting input, so a stall is not taken for silence.
      this.raft.tick();
      const { send, write } = this.raft.flush();
      if (write) this.spawn(this.#write(write));
      for (const outgoing of send) this.#hooks?.send(outgoing);
      this.#applySlice();
      this.#armTimer();
    }
    this.#tracing.turned(this.leads());
    this.#hooks?.turned();
    this.#conditions.check();
  }

  async #write({ hardState, restore, entries }: Write): Promise<void> {
    const { raft } = this;
    const startedAt = this.now();
    const traced = this.#tracing.writing(entries, raft);
    await this.ports.disk.commit({ ...(restore && this.#hooks?.install()), hardState, entries });
    traced();
    this.ports.measure("disk", this.now() - startedAt);
    raft.written();
    this.wake();
  }

  #applySlice(): void {
    const { log, commit } = this.raft.state;
    for (const entry of log.slice(this.applied + 1, commit, applySliceBytes)) {
      const payload = payloadOf(entry);
      const span = this.#tracing.applying(entry, payload);
      const applied = apply(this.state, entry, payload);
      span?.end();
      this.applied = entry.index;
      this.#hooks?.applied(entry, applied);
    }
    if (this.applied < commit) this.wake();
  }

  /** A follower's deadline moves on with every append. The timer fires early rather than follow it. */
  #armTimer(): void {
    const at = this.raft.state.deadline;
    if (this.#timer && this.#timer.at <= at) return;
    this.#timer?.cancel();
    const cancel = this.ports.clock.after(Math.max(1, Math.ceil(at - this.now())), () => {
      this.#timer = undefined;
      this.wake();
    });
    this.#timer = { at, cancel };
  }

  #createRaft({ identity: { name, disk }, durable }: Contents): Raft {
    const { clock, random } = this.ports;
    const { heartbeatMs, electionMs } = this.settings;
    return new Raft({ name, disk }, durable, {
      heartbeatMs,
      electionMs,
      now: () => clock.now(),
      random: () => random.fraction(),
    });
  }
}
