import type { Configuration, Durable, Message, Raft } from "../index.ts";
import { blankDisk, Machine } from "./machine.ts";
import { type Packet, showNode, showPacket } from "./notation.ts";

export const heartbeatMs = 100;
export const electionMs = 1000;

/**
 * Raft cores under a script: no time passes, no timer fires and no message arrives unless the script
 * says so. Writes finish at once, except on a stalled disk. Each call returns the messages that it
 * caused, in the notation of notation.ts.
 */
export class Cluster {
  now = 0;
  /** The voters that would rather not lead. */
  reluctant = "";
  readonly #machines = new Map<string, Machine>();
  readonly #disks = new Map<string, string>();
  readonly #down = new Set<string>();
  readonly #cuts = new Set<string>();
  #network: Packet[] = [];

  /** Every member starts with the committed entry 1/1, which holds the configuration. */
  constructor(voters: string, learners = "") {
    for (const name of voters + learners) this.#disks.set(name, "first");
    const entries = [{ index: 1, term: 1, data: new Uint8Array(), configuration: this.#roster(voters, learners) }];
    const durable = { ...blankDisk, hardState: { term: 1, vote: "", commit: 1 }, entries };
    for (const name of voters + learners) this.restart(name, durable);
  }

  /** A cluster that `a` leads in term 2, with 2/2 known by all to be committed. */
  static led(voters: string, learners = ""): Cluster {
    const cluster = new Cluster(voters, learners);
    cluster.elect("a");
    return cluster;
  }

  machine(name: string): Machine {
    const machine = this.#machines.get(name);
    if (!machine) throw new Error(`there is no node ${name}`);
    return machine;
  }

  raft(name: string): Raft {
    return this.machine(name).raft;
  }

  show(name: string): string {
    return showNode(this.raft(name));
  }

  leaders(): string[] {
    return this.#running().filter((name) => this.raft(name).leading);
  }

  /** Gives a node any input, and carries out the effects. */
  on(name: string, input: (raft: Raft) => unknown = () => {}): string[] {
    const machine = this.machine(name);
    const sent: Packet[] = [];
    input(machine.raft);
    for (;;) {
      const { send, write } = machine.raft.flush();
      for (const { to, message } of send) sent.push({ from: machine.raft.state.self, to, message });
      machine.writing ??= write;
      if (!machine.writing || machine.stalled) break;
      machine.finishWrite();
    }
    this.#network.push(...sent);
    return sent.map(showPacket);
  }

  propose(name: string, bytes = 1): string[] {
    return this.on(name, (raft) => raft.propose(new Uint8Array(bytes)));
  }

  configure(name: string, voters: string, learners = ""): string[] {
    return this.on(name, (raft) => raft.configure(this.#roster(voters, learners), new Uint8Array([7])));
  }

  /** Moves the clock to this node's deadline and fires its timer alone. */
  timeout(name: string): string[] {
    this.now = Math.max(this.now, this.raft(name).state.deadline);
    return this.on(name, (raft) => raft.tick());
  }

  /** An election, and a heartbeat that spreads the commit index. */
  elect(name: string): void {
    this.timeout(name);
    this.settle();
    this.timeout(name);
    this.settle();
  }

  /** Lets every timer fire and every message arrive for a while. */
  run(ms: number): string[] {
    const sent = this.settle();
    for (const end = this.now + ms; this.now < end; ) {
      this.now += 5;
      for (const name of this.#running()) sent.push(...this.on(name, (raft) => raft.tick()));
      sent.push(...this.settle());
    }
    return sent;
  }

  /** Takes the messages on routes such as `a>b` out of the network: all of them, if none is named. */
  take(...routes: string[]): Packet[] {
    const chosen = ({ from, to }: Packet): boolean => routes.length === 0 || routes.includes(`${from.name}>${to.name}`);
    const taken = this.#network.filter(chosen);
    this.#network = this.#network.filter((packet) => !chosen(packet));
    return taken;
  }

  /** As on a real node, a message for another disk never reaches the core. */
  arrive(packets: readonly Packet[]): string[] {
    return packets.flatMap(({ from, to, message }) => {
      const lost = this.#down.has(to.name) || this.#cuts.has(from.name + to.name);
      return lost || this.#disks.get(to.name) !== to.disk
        ? []
        : this.on(to.name, (raft) => raft.receive(from, message));
    });
  }

  /** Delivers what waits on each route in turn. */
  deliver(...routes: string[]): string[] {
    return routes.flatMap((route) => this.arrive(this.take(route)));
  }

  /** Delivers a message that the script wrote itself. */
  tell(from: string, to: string, message: Message): string[] {
    return this.arrive([{ from: this.raft(from).state.self, to: this.raft(to).state.self, message }]);
  }

  settle(): string[] {
    const sent: string[] = [];
    while (this.#network.length > 0) {
      sent.push(...this.arrive(this.take()));
      if (sent.length > 10_000) throw new Error(`the cluster never falls quiet: ${sent.slice(-6).join("; ")}`);
    }
    return sent;
  }

  /** Nothing passes between the two groups, either way. */
  cut(these: string, those: string): void {
    for (const one of these) for (const other of those) this.#cuts.add(one + other).add(other + one);
  }

  heal(): void {
    this.#cuts.clear();
  }

  stall(name: string): void {
    this.machine(name).stalled = true;
  }

  /** Finishes one write of a stalled disk. */
  finishWrite(name: string): string[] {
    return this.on(name, () => this.machine(name).finishWrite());
  }

  stop(names: string): void {
    for (const name of names) this.#down.add(name);
  }

  /** Whatever was not durable is lost. */
  restart(name: string, durable: Durable = this.machine(name).durable): void {
    const environment = {
      heartbeatMs,
      electionMs,
      now: () => this.now,
      random: () => (name.charCodeAt(0) % 8) / 8,
      isReachable: () => true,
      reluctanceOf: (voter) => Number(this.reluctant.includes(voter)),
    };
    this.#machines.set(name, new Machine({ name, disk: this.#disks.get(name) ?? "" }, durable, environment));
    this.#down.delete(name);
  }

  /** Starts an empty node. Later configurations seat this disk under the name. */
  startBlank(name: string, disk = "first"): void {
    this.#disks.set(name, disk);
    this.restart(name, blankDisk);
  }

  #running(): string[] {
    return [...this.#machines.keys()].filter((name) => !this.#down.has(name));
  }

  #roster(voters: string, learners: string): Configuration {
    const seats = [...voters, ...learners].map((name) => ({ name, disk: this.#disks.get(name) ?? "", address: name }));
    return { seats, voters: [...voters], outgoing: [] };
  }
}
