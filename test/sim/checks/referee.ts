import type { State } from "@quorate/state";
import { currentBuild } from "../builds/current.ts";
import type { Platter } from "../world/disk.ts";
import type { Host, Running } from "../world/host.ts";
import type { World } from "../world/world.ts";
import { AgreementChecks } from "./agreement-checks.ts";
import { Beliefs } from "./beliefs.ts";
import { Ledger } from "./ledger.ts";
import { RaftChecks, type Seen } from "./raft-checks.ts";
import { SentCommands } from "./sent.ts";
import { copyOf } from "./states.ts";
import { VersionChecks } from "./version-checks.ts";
import { must } from "./violation.ts";

const neverFall = "epochs never repeat or fall";

/** Sees everything, and knows what is true: the committed log, and what each client was told. */
export class Referee {
  /** The attempts that were reported as not committed: by trace ID, or for an apply by idempotency key. */
  readonly refused = new Set<string>();
  readonly sent = new SentCommands();
  readonly holders = new Beliefs(
    "lease",
    (name, epoch) => this.#isFormer(epoch) || this.ledger.model.leases.find({ name, epoch }) !== undefined,
  );
  readonly owners = new Beliefs("partition", (name, epoch) => {
    const [group, number] = name.split("/");
    return this.#isFormer(epoch) || this.ledger.model.groups.all.get(group)?.parts[number]?.tenure?.epoch === epoch;
  });
  /** Every disk that there has been, by its ID. */
  readonly platters = new Map<string, Platter>();
  readonly versions: VersionChecks;
  readonly agreement: AgreementChecks;
  readonly #world: World;
  readonly #generations = new Map<bigint, RaftChecks>();
  #current: RaftChecks;
  /** From a disaster until the new generation is founded: what it must be founded on. */
  #expected: Ledger | undefined;

  constructor(world: World) {
    this.#world = world;
    this.versions = new VersionChecks(world, this.sent);
    this.agreement = new AgreementChecks(world);
    this.#current = this.#begin(1n, new Ledger(world, this.refused, this.sent));
    world.onStart.push((host, running) => this.#watch(host, running));
    // These are called from inside a node, which must not take a violation for a failure of its own.
    const apart = (check: () => void) => {
      try {
        check();
      } catch (error) {
        world.scheduler.fail(error);
      }
    };
    world.network.tap = (host, envelope, to) =>
      apart(() => {
        this.#generations.get(envelope.generation)?.sent(host, envelope);
        this.versions.sent(host, envelope, to);
        if (envelope.body.value?.replaying) world.reached("a member was replaying its log");
      });
    world.network.tapControl = (host, to) => apart(() => this.versions.sentToAuthority(host, to));
    world.onWrite = (host, transaction) => apart(() => this.versions.stored(host, transaction));
  }

  get ledger(): Ledger {
    return this.#current.ledger;
  }

  /** How many terms of this generation have had a leader. */
  get terms(): number {
    return this.#current.terms;
  }

  /** Its name, in this generation. */
  leaderOf(term: number): string | undefined {
    return this.#current.leaderOf(term);
  }

  get recovering(): boolean {
    return this.#expected !== undefined;
  }

  /** That of the generation which drew an epoch or a revision. */
  ledgerAt(number: bigint): Ledger {
    const ledgers = [...this.#generations].filter(([generation]) => generation <= number || generation === 1n);
    return ledgers[ledgers.length - 1][1].ledger;
  }

  /** One for each generation. */
  get ledgers(): Ledger[] {
    return [...this.#generations.values()].map(({ ledger }) => ledger);
  }

  notCommitted(attempt: string): void {
    must(
      !this.ledger.effective.has(attempt),
      "a command reported as not committed never appears",
      () => `trace ${attempt}`,
    );
    this.refused.add(attempt);
  }

  /** The next generation must continue from everything on this disk, committed or not. */
  expectRecoveryFrom(platter: Platter): void {
    const ledger = this.ledger.fork(platter.entries[0]?.index ?? platter.last.index + 1, platter.entries);
    if (ledger.index < this.ledger.index) this.#world.reached("a recovery lost committed entries");
    if (ledger.index > this.ledger.index) this.#world.reached("a recovery replayed entries that never committed");
    this.#expected = ledger;
  }

  #begin(generation: bigint, ledger: Ledger): RaftChecks {
    const { model } = ledger;
    model.leases.onChange = ({ name, epoch, limit }) => this.holders.check(name, epoch, limit);
    model.groups.onChange = (name, epoch) => this.owners.check(name, epoch);
    model.onOust = (epoch) => this.holders.ousted.set(epoch, this.#world.now);
    const checks = new RaftChecks(this.#world, ledger, this.platters, this.versions);
    this.#generations.set(generation, checks);
    return checks;
  }

  /** Against everything that the last generation committed, lost or not. The released build renews no key. */
  #checkEpochs(founded: State, renews: boolean): void {
    const { model, state } = this.ledger;
    must(founded.generation > state.epoch, neverFall, () => "after a recovery");
    if (state.generation > 1n) this.#world.reached("a recovered cluster was recovered again");
    if (founded.keys.size > 0 && renews)
      this.#world.reached(`a recovery ${founded.epoch > founded.generation ? "renewed" : "kept"} every key's epoch`);
    for (const { key, home, epoch } of renews ? [...founded.keys.freeze()].flat() : []) {
      const now = model.keys.all.get(key);
      const unchanged = now?.epoch === epoch && now.owner === home;
      must(unchanged || epoch > (model.keys.highest.get(key) ?? 0n), neverFall, () => `key ${key} is back at ${epoch}`);
    }
    for (const { name, version } of renews ? [...founded.dataRecords.freeze()].flat() : []) {
      const { all, highest } = model.records;
      const safe = all.get(name)?.version === version || version > (highest.get(name) ?? 0n);
      must(safe, neverFall, () => `record ${name} is back at ${version}`);
      if (version > founded.generation) this.#world.reached("a recovery renewed a record's version");
    }
  }

  /** The pause that follows a recovery covers what an earlier generation granted. */
  #isFormer(epoch: bigint): boolean {
    return epoch < this.ledger.state.generation;
  }

  #watch(host: Host, { process, node, build }: Running): void {
    if (!node) return;
    const { replica } = node;
    let watched: { raft: unknown; seen: Seen } | undefined;
    const checkAgreement = this.agreement.watch(host.name, replica);
    process.stepped = () => {
      checkAgreement();
      const { identity, raft, state } = replica;
      this.platters.set(identity.disk, host.platter);
      if (identity.supersededBy) this.#world.reached("an omitted member was shut out");
      if (identity.recovery || identity.clusterId === "") return;
      if (!this.#generations.has(identity.generation)) {
        must(this.#expected, "a recovery founds one generation", () => host.name);
        this.#checkEpochs(state, build === currentBuild);
        this.#expected.recover(copyOf(state, build));
        this.#current = this.#begin(identity.generation, this.#expected);
        this.#expected = undefined;
      }
      if (watched?.raft !== raft) {
        const blank = { term: 0, commit: 0, applied: -1, last: undefined, configuration: undefined, role: "follower" };
        watched = { raft, seen: { ...blank, snapshotIndex: raft.state.snapshot.index } };
      }
      this.#generations.get(identity.generation)?.stepped(host, replica, watched.seen);
    };
  }
}
