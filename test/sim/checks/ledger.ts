import { fromBinary } from "@bufbuild/protobuf";
import { durationMs } from "@bufbuild/protobuf/wkt";
import { type Batch, BatchSchema, type Change } from "@quorate/api/storage/v1/log";
import type { Record } from "@quorate/api/v1/audit";
import { Reason, type Refusal } from "@quorate/api/v1/errors";
import type { Event, Result } from "@quorate/api/v1/ownership";
import type { Entry } from "@quorate/raft";
import { apply, emptyState, payloadOf, type State, traceIdOf } from "@quorate/state";
import { currentBuild } from "../builds/current.ts";
import { describeEvent, describeResult, textOf } from "../model/describe.ts";
import { Model } from "../model/model.ts";
import type { World } from "../world/world.ts";
import { ApplyRules } from "./apply-rules.ts";
import { HoldRules } from "./hold-rules.ts";
import { MaintenanceRules } from "./maintenance-rules.ts";
import { checkChange } from "./policy-rules.ts";
import type { Sent, SentCommands } from "./sent.ts";
import { checkLeavesRoom, checkRefusedFairly } from "./shares.ts";
import { copyOf, summaryOf } from "./states.ts";
import { must, show } from "./violation.ts";

/** The committed log of one generation, as first seen on any node, and what it adds up to. */
export class Ledger {
  /** By index. */
  readonly entries: Entry[] = [];
  readonly summaries: string[] = [summaryOf(emptyState())];
  readonly model = new Model((path) => this.#world.reached(path));
  state = emptyState();
  /** The record that completed each command, by actor and idempotency key. */
  readonly completions = new Map<string, Record>();
  /** The trace IDs of attempts that took effect. */
  readonly effective = new Set<string>();
  readonly applies: ApplyRules;
  readonly maintenance: MaintenanceRules;
  readonly holds: HoldRules;
  /** The first state of each generation that led to this one, by its index. */
  readonly #foundings = new Map<number, State>();
  readonly #formerDisks = new Set<string>();
  readonly #world: World;
  readonly #refused: ReadonlySet<string>;
  readonly #sent: SentCommands;

  constructor(world: World, refused: ReadonlySet<string>, sent: SentCommands) {
    this.#world = world;
    this.#refused = refused;
    this.#sent = sent;
    this.applies = new ApplyRules(world);
    this.maintenance = new MaintenanceRules(world);
    this.holds = new HoldRules(world);
  }

  get index(): number {
    return this.summaries.length - 1;
  }

  add(entry: Entry): void {
    const { state, model } = this;
    const payload = payloadOf(entry);
    const { kind } = payload;
    const attempt = traceIdOf(payload.traceparent);
    const joint = (entry.configuration?.outgoing.length ?? 0) > 0;
    const { roster: before, records, revision } = state;
    const head = records.newest;
    const { answer } = apply(state, entry, payload);
    this.entries[entry.index] = entry;
    this.summaries.push(summaryOf(state));
    model.begin(entry.index, Number(payload.clockMs));

    if (kind.case === "batch") {
      this.#batch(attempt, fromBinary(BatchSchema, kind.value), answer);
    } else if (kind.case === "expiry") {
      model.expire(kind.value);
    } else if (kind.case === "change") {
      const next = kind.value.roster?.members.map(({ name }) => name);
      if (next) model.keys.homes = joint ? model.keys.homes.filter((name) => next.includes(name)) : next;
      if (!joint) this.#changed(before, kind.value, records.newest === head ? undefined : records.newest);
    }
    model.endEntry((group) => state.groups.get(group)?.partitions);
    must(state.epoch === model.epoch, "epochs are those of the sequential model", () => `at index ${entry.index}`);
    must(
      state.grants.size === model.leases.names && state.presences.size === model.presences.open.size,
      "leases are those of the sequential model",
      () => `at index ${entry.index}: ${show(kind.case === "batch" ? fromBinary(BatchSchema, kind.value) : kind)}`,
    );
    const events = this.eventsAfter(revision).filter(({ ownership }) => !ownership);
    const [got, wanted] = [events.map(describeEvent).join(), model.events.join()];
    must(got === wanted, "events are those of the sequential model", () => `${got}, not ${wanted}`);
  }

  /** Those that are still kept. */
  eventsAfter(revision: bigint): Event[] {
    const { events, revision: newest } = this.state;
    const count = Math.min(events.length, Number(newest - revision));
    return Array.from({ length: count }, (_, at) => events.at(events.length - count + at) as Event);
  }

  /** A ledger of this one's history before an index, followed by other entries. */
  fork(index: number, entries: readonly Entry[]): Ledger {
    const fork = new Ledger(this.#world, this.#refused, this.#sent);
    for (let at = 1; at < index; at++) {
      const founded = this.#foundings.get(at);
      if (founded) fork.recover(founded);
      else fork.add(this.entries[at]);
    }
    for (const entry of entries) fork.add(entry);
    return fork;
  }

  /** Goes on from a copy of the founder's state, once it has been found to be the furthest survivor's. */
  recover(founded: State): void {
    const record = founded.records.newest;
    const keys = (state: State) => show([...state.keys.freeze()].flat().map(({ key, home }) => [key, home]));
    const continues = record?.command === "recover" && record.previousHash === this.state.records.newest?.hash;
    must(continues && keys(founded) === keys(this.state), "a recovery continues from the furthest survivor");
    must(
      founded.rosterIndex === this.index + 1,
      "a recovery continues from the furthest survivor",
      () => "by its index",
    );
    const version = ({ roster }: State) => roster.clusterVersion;
    must(version(founded) === version(this.state), "a recovery keeps the cluster version");
    this.state = copyOf(founded, currentBuild);
    this.applies.underWay = undefined;
    this.maintenance.ends.clear();
    this.holds.byHealing.clear();
    this.#foundings.set(founded.rosterIndex, founded);
    this.summaries.push(summaryOf(founded));
    this.model.begin(this.index, 0);
    this.model.keys.homes = founded.roster.members.map(({ name }) => name);
    this.model.recover(founded.generation, founded.epoch > founded.generation);
    for (const [key, { epoch }] of this.model.keys.all) {
      must(founded.keys.get(key)?.epoch === epoch, "epochs are those of the sequential model", () => `key ${key}`);
    }
    const kept = [...founded.dataRecords.freeze()]
      .flat()
      .map(({ name, value, version }) => [name, { value: textOf(value), version }]);
    const wanted = [...this.model.records.all].sort(([a], [b]) => (a < b ? -1 : 1));
    must(show(kept) === show(wanted), "a recovery keeps records, and renews them if it lost writes", () => show(kept));
    this.model.endEntry((group) => founded.groups.get(group)?.partitions);
    this.#checkHomes();
  }

  #batch(attempt: string, batch: Batch, answer: Result[] | Refusal | undefined): void {
    const { model } = this;
    const { commands, origin, withdraw, vacate } = batch;
    const actor = origin?.actor ?? "";
    const results = Array.isArray(answer) ? answer : undefined;
    const fresh = model.batch(attempt, batch, (at) => {
      if (results?.[at]?.refusal?.reason !== Reason.OVERLOADED) return false;
      checkRefusedFairly(model, actor, commands[at]);
      this.#world.reached(
        `the share of ${commands[at].kind.case === "openPresence" ? "presences" : "waiters"} was full`,
      );
      return true;
    });
    if (!fresh) this.#world.reached("a retried batch was in the log twice");
    if (withdraw || vacate) return;
    this.#tookEffect(attempt);
    if (!results) return;
    const [got, wanted] = [results.map(describeResult).join(), model.results.get(attempt)?.at(-1)];
    const invariant = fresh ? "ownership follows the sequential model" : "a retry takes effect once";
    must(got === wanted, invariant, () => `${show(commands)} gave ${got}, not ${wanted}`);
    const tickets = results.flatMap(({ ticket }) => ticket || []);
    if (tickets.length > 1) this.#world.reached("two waiters were in one entry");
    must(new Set(tickets).size === tickets.length, "each waiter has its own ticket", () => `${tickets}`);
    checkLeavesRoom(model, actor);
  }

  #changed(before: State["roster"], change: Change, record: Record | undefined): void {
    const { model, state } = this;
    checkChange(before, change, this.#formerDisks);
    const sent = this.#sent.behind(change);
    this.applies.check(before, change, sent, { clockMs: state.clockMs, traceId: record?.traceId });
    this.maintenance.check(before, change, sent);
    this.holds.check(before, change, sent);
    const heirs = new Set<string>();
    for (const { name, disk } of before.members) {
      const now = state.roster.members.find((member) => member.name === name);
      if (disk && now?.disk !== disk) this.#formerDisks.add(disk);
      const heir = heirOf(name, change, sent);
      if (now || !heir || ![...model.keys.all.values()].some(({ owner }) => owner === name)) continue;
      model.keys.bequeath(name, heir);
      this.#world.reached(heirs.add(heir).size > 1 ? "keys went to several heirs at once" : "keys went to an heir");
    }
    this.#checkHomes();
    const longest = state.roster.policy?.maxLeaseTtl;
    model.maxLeaseMs = longest ? durationMs(longest) : 0;
    model.version = state.roster.clusterVersion || 1;
    if (change.revocation) model.revoke(change.revocation);
    if (change.resumeLeases) model.leases.resume();
    if (!record) return;
    const automatic = record.actor === "system:autopilot" ? "automatic " : "";
    if (record.result === "committed" && !change.partial)
      this.#world.reached(`${automatic}${record.command} committed`);
    if (automatic && !this.#world.healed && ["demote", "rebalance"].includes(record.command))
      this.#world.reached(`automatic ${record.command} committed under faults`);
    if (change.partial || !change.origin?.idempotencyKey) return;
    const id = `${change.origin.actor} ${change.origin.idempotencyKey}`;
    must(!this.completions.has(id), "a command has one audit record", () => show(record));
    this.completions.set(id, record);
    this.#tookEffect(sent?.kind === "apply" ? change.origin.idempotencyKey : record.traceId);
  }

  #tookEffect(attempt: string): void {
    must(!this.#refused.has(attempt), "a command reported as not committed never appears", () => `trace ${attempt}`);
    this.effective.add(attempt);
  }

  #checkHomes(): void {
    for (const [key, { owner }] of this.model.keys.all) {
      const housed = this.state.roster.members.some(({ name }) => name === owner);
      must(housed, "no key is orphaned", () => `${key} is at home on ${owner}`);
    }
  }
}

/** For an apply, it is the one that the file names. */
function heirOf(name: string, change: Change, sent: Sent | undefined): string | undefined {
  return sent?.kind === "apply" ? sent.request.roster?.heirs.find(({ member }) => member === name)?.heir : change.heir;
}
