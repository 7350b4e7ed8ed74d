import { Buffer } from "node:buffer";
import type { Envelope, Inspectable } from "@quorate/node/logic";
import type { Configuration, Entry } from "@quorate/raft";
import { memberOf } from "@quorate/state";
import { currentBuild } from "../builds/current.ts";
import type { Platter } from "../world/disk.ts";
import type { Host } from "../world/host.ts";
import type { World } from "../world/world.ts";
import type { Ledger } from "./ledger.ts";
import { summaryOf } from "./states.ts";
import { upgradeIn, type VersionChecks } from "./version-checks.ts";
import { must, show } from "./violation.ts";

type Replica = Inspectable["replica"];

/** What was seen of one node at its last step. */
export interface Seen {
  term: number;
  commit: number;
  applied: number;
  last: Entry | undefined;
  configuration: Entry | undefined;
  snapshotIndex: number;
  role: string;
}

/** Written apart from the product's quorum arithmetic, which is among the things checked. */
export function hasQuorum({ seats, voters, outgoing }: Configuration, counts: (disk: string) => boolean): boolean {
  const majority = (names: readonly string[]) =>
    2 * seats.filter(({ name, disk }) => names.includes(name) && counts(disk)).length > names.length;
  return majority(voters) && (outgoing.length === 0 || majority(outgoing));
}

/** Raft's invariants within one generation, checked after each step of each node. */
export class RaftChecks {
  readonly ledger: Ledger;
  readonly #world: World;
  readonly #platters: ReadonlyMap<string, Platter>;
  readonly #versions: VersionChecks;
  readonly #leaders = new Map<number, { name: string; disk: string }>();
  /** Every entry seen in any log, with the term of the one before it, by `index term`. */
  readonly #entries = new Map<string, { entry: Entry; previousTerm: number | undefined }>();
  /** The term of the node on which each index was first seen to be committed. */
  readonly #committedIn: number[] = [];
  readonly #votes = new Map<string, string>();

  constructor(world: World, ledger: Ledger, platters: ReadonlyMap<string, Platter>, versions: VersionChecks) {
    this.#world = world;
    this.ledger = ledger;
    this.#platters = platters;
    this.#versions = versions;
  }

  get terms(): number {
    return this.#leaders.size;
  }

  leaderOf(term: number): string | undefined {
    return this.#leaders.get(term)?.name;
  }

  stepped(host: Host, replica: Replica, seen: Seen): void {
    const { name } = host;
    const { term, commit, log, role, snapshot } = replica.raft.state;
    must(term >= seen.term && commit >= seen.commit, "term and commit index never fall", () => name);
    if (commit > seen.commit) this.#committed(name, replica, seen);
    if (role.kind !== seen.role || term !== seen.term) this.#roleChanged(host, replica);
    const last = log.entryAt(log.lastIndex);
    if (last !== seen.last) this.#logChanged(host, replica, seen);
    if (replica.applied !== seen.applied) {
      const [has, wanted] = [summaryOf(replica.state, host.running?.build), this.ledger.summaries[replica.applied]];
      must(
        has === wanted,
        "states are equal at equal index",
        () => `${name} at ${replica.applied}: ${has}, not ${wanted}`,
      );
    }
    if (snapshot.index !== seen.snapshotIndex) this.#snapshotted(name, replica);
    seen.term = term;
    seen.commit = commit;
    seen.applied = replica.applied;
    seen.last = last;
    seen.configuration = log.configurationEntry;
    seen.snapshotIndex = snapshot.index;
    seen.role = role.kind;
  }

  /** A promise must be on disk before it is made. */
  sent({ platter, name }: Host, { body, receiver, senderDisk }: Envelope): void {
    if (body.case !== "raft") return;
    const message = body.value;
    const { term, vote } = platter.hardState;
    if (message.kind === "vote" && message.granted && !message.preVote) {
      must(
        term > message.term || (term === message.term && vote === receiver),
        "a vote is durable before it is sent",
        () => name,
      );
      const ballot = `${senderDisk} ${message.term}`;
      must((this.#votes.get(ballot) ?? receiver) === receiver, "a disk votes once a term", () => name);
      this.#votes.set(ballot, receiver);
    }
    if (message.kind === "ack" && message.accepted && term <= message.term) {
      const stored = term === message.term && platter.last.index >= message.index;
      const overtaken = (this.#world.hosts.find((host) => host.name === name)?.replica?.raft.state.term ?? 0) > term;
      must(stored || overtaken, "an entry is durable before it is acknowledged", () => `${name} at ${message.index}`);
    }
  }

  #roleChanged({ name, running }: Host, { raft, identity }: Replica): void {
    const { term, log, role } = raft.state;
    if (role.kind === "follower") return;
    const votes = ({ seats, voters, outgoing }: Configuration) =>
      [...voters, ...outgoing].includes(name) &&
      seats.some((seat) => seat.name === name && seat.disk === identity.disk);
    must(votes(log.configuration) || votes(log.previousConfiguration), "only a voter's own disk campaigns", () => name);
    if (!votes(log.configuration)) this.#world.reached("an outgoing voter campaigned");
    if (role.kind !== "leader") return;
    const alone = [...log.configuration.voters, ...log.configuration.outgoing].every((voter) => voter === name);
    const misplaced =
      running?.moved &&
      log.configuration.seats.some((seat) => seat.name === name && !seat.address.startsWith("moved-"));
    // The released build does not call back, and is believed.
    const excused = alone || this.#world.options.build !== currentBuild;
    must(!misplaced || excused, "a node that nobody can call is never elected", () => name);
    must(
      (this.#leaders.get(term)?.disk ?? identity.disk) === identity.disk,
      "there is one leader a term",
      () => `term ${term}`,
    );
    this.#leaders.set(term, { name, disk: identity.disk });
    if (memberOf(this.ledger.state.roster, name)?.neverLead) this.#world.reached("a never-lead voter was elected");
    const index = this.#committedIn.findLastIndex((committedIn) => committedIn < term);
    const holds = index <= log.start.index || log.termAt(index) === this.ledger.entries[index]?.term;
    must(holds, "a leader holds every committed entry", () => `${name}, in term ${term}, lacks ${index}`);
    if (log.configuration.outgoing.length > 0) this.#world.reached("a leader inherited a joint configuration");
  }

  #committed(name: string, { raft }: Replica, seen: Seen): void {
    const { commit, log, term, role } = raft.state;
    const { ledger } = this;
    if (commit > ledger.index && role.kind === "leader") {
      const position = { index: commit, term: log.termAt(commit) ?? 0 };
      must(
        position.term === term,
        "only entries of the leader's term commit by counting",
        () => `${name} at ${commit}`,
      );
      const stores = (disk: string) => this.#platters.get(disk)?.holds(position) ?? false;
      const governing = [seen.configuration?.configuration, log.configuration];
      const durable = governing.some((configuration) => configuration && hasQuorum(configuration, stores));
      must(durable, "a committed entry is durable on a quorum", () => `${name} at ${commit}`);
    }
    for (const entry of log.slice(Math.max(seen.commit, log.start.index) + 1, commit)) {
      if (entry.index > ledger.index) {
        must(entry.index === ledger.index + 1, "no committed entry is lost", () => `${name} skips to ${entry.index}`);
        this.#committedIn[entry.index] = term;
        ledger.add(entry);
      }
      must(
        ledger.entries[entry.index]?.term === entry.term,
        "no committed entry changes",
        () => `${name} at ${entry.index}`,
      );
    }
  }

  #logChanged(host: Host, { raft }: Replica, seen: Seen): void {
    const { name } = host;
    const { log, commit, role } = raft.state;
    const was = seen.last;
    const kept = was !== undefined && log.entryAt(was.index) === was;
    for (const entry of log.slice(Math.max(kept ? was.index : seen.commit, log.start.index) + 1, log.lastIndex)) {
      const previousTerm = log.termAt(entry.index - 1);
      const id = `${entry.index} ${entry.term}`;
      const known = this.#entries.get(id);
      if (!known && entry.configuration && role.kind === "leader") this.#configured(name, entry, raft);
      if (!known && role.kind === "leader")
        this.#versions.appended(host, entry, log.baseAt(entry.index - 1).configuration);
      if (!known) this.#entries.set(id, { entry, previousTerm });
      const matches =
        !known || (Buffer.compare(known.entry.data, entry.data) === 0 && known.previousTerm === previousTerm);
      must(matches, "logs that share an entry match up to it", () => `${name} at ${entry.index}`);
    }
    if (was && !kept && was.index > log.start.index) {
      must(log.lastTerm !== was.term, "only a conflict truncates a log", () => `${name} lost ${was.index}`);
    }
    const old = seen.configuration;
    if (old && old.index > log.start.index && log.entryAt(old.index) !== old) {
      this.#world.reached("a configuration was truncated");
      if (upgradeIn(old)) this.#world.reached("a finishing entry was overwritten");
    }
    let newest = log.lastIndex;
    while (newest > Math.max(commit, log.start.index) && !log.entryAt(newest)?.configuration) newest--;
    const governing = log.entryAt(newest)?.configuration ? log.entryAt(newest) : this.#configurationAt(newest);
    const right =
      !governing || (governing.index === log.configurationIndex && governing.term === log.configurationEntry?.term);
    must(right, "the newest configuration in the log governs", () => `${name} has ${log.configurationIndex}`);
  }

  #configured(name: string, entry: Entry, raft: Replica["raft"]): void {
    const { log, commit, term } = raft.state;
    const previous = log.baseAt(entry.index - 1).configuration;
    const [before, after] = [previous?.configuration, entry.configuration];
    if (!previous || !before || !after) return;
    must(previous.index <= commit, "at most one configuration is uncommitted", () => `${name} at ${entry.index}`);
    must(
      log.termAt(commit) === term,
      "a leader commits in its term before it configures",
      () => `${name} at ${entry.index}`,
    );
    const kept = (after.outgoing.length > 0 ? after.outgoing : after.voters).join();
    const overlap = kept === before.voters.join() && (before.outgoing.length === 0 || after.outgoing.length === 0);
    must(overlap, "consecutive quorums overlap", () => show([before, after]));
    if (before.outgoing.includes(name) && !after.voters.includes(name))
      this.#world.reached("a leader gave up its own vote");
  }

  #snapshotted(name: string, { raft, state }: Replica): void {
    const { snapshot, log } = raft.state;
    const wanted = this.#configurationAt(snapshot.index);
    const right = !wanted || wanted.index === snapshot.configuration?.index;
    must(right, "a snapshot holds the configuration as of its index", () => `${name} at ${snapshot.index}`);
    if (state.nextRoster || log.configuration.outgoing.length > 0)
      this.#world.reached("a snapshot fell inside a transition");
    if (log.start.index === snapshot.index && log.lastIndex === snapshot.index)
      this.#world.reached("a snapshot was installed");
  }

  /** Undefined if it is the one that this generation was founded with. */
  #configurationAt(index: number): Entry | undefined {
    for (let at = index; this.ledger.entries[at]; at--) {
      if (this.ledger.entries[at].configuration) return this.ledger.entries[at];
    }
    return undefined;
  }
}
