import type { Caller } from "@quorate/authority/logic";
import { defaultNodeSettings } from "@quorate/node/logic";
import type { Attributes, World as Ports, Span } from "@quorate/runtime/ports";
import type { Transaction } from "@quorate/storage/disk";
import type { Build } from "../builds/build.ts";
import { currentBuild } from "../builds/current.ts";
import { Gateway } from "./gateway.ts";
import { Host, type Running } from "./host.ts";
import { Network } from "./network.ts";
import { Random } from "./random.ts";
import { type Process, Scheduler, type Skew } from "./scheduler.ts";

export interface Options {
  readonly hosts: number;
  readonly settings: typeof defaultNodeSettings;
  readonly diskMs: number;
  /** How far a clock's rate may be from true. */
  readonly drift: number;
  /** What every machine has installed at first. */
  readonly build: Build;
}

const defaultOptions: Options = { hosts: 3, settings: defaultNodeSettings, diskMs: 1, drift: 0, build: currentBuild };

/** Machines, authorities and the network between them, all on one seed. */
export class World {
  readonly options: Options;
  readonly random: Random;
  readonly scheduler = new Scheduler();
  readonly network = new Network(this);
  readonly hosts: Host[];
  readonly gateways: Gateway[];
  /** What happened, for people. */
  readonly trace: string[] = [];
  /** No new fault strikes. */
  healed = false;
  readonly paths = new Set<string>();
  readonly onStart: ((host: Host, running: Running) => void)[] = [];
  /** Sees each transaction once it is on a disk. */
  onWrite: ((host: Host, transaction: Transaction) => void) | undefined;

  constructor(random: Random, options: Options) {
    this.options = options;
    this.random = random;
    this.hosts = Array.from({ length: options.hosts }, (_, at) => new Host(this, at + 1));
    this.gateways = ["authority1", "authority2"].map((place) => new Gateway(this, place));
  }

  get now(): number {
    return this.scheduler.now;
  }

  /** The node that leads the highest term, as only the simulator can know. */
  get leader(): Host | undefined {
    const leading = this.hosts.filter(({ replica }) => replica?.serving && replica.raft.leading);
    return leading.sort((a, b) => (b.replica?.raft.state.term ?? 0) - (a.replica?.raft.state.term ?? 0))[0];
  }

  get places(): string[] {
    return [...this.hosts.map((host) => host.address), ...this.gateways.map((gateway) => gateway.place)];
  }

  hostAt(address: string): Host | undefined {
    return this.hosts.find((host) => host.address === address || `moved-${host.address}` === address);
  }

  note(who: string, what: string): void {
    this.trace.push(`${(this.now / 1000).toFixed(4).padStart(9)}  ${who.padEnd(10)} ${what}`);
  }

  reached(path: string): void {
    this.paths.add(path);
  }

  started(host: Host, running: Running): void {
    for (const listener of this.onStart) listener(host, running);
  }

  spawn(task: Promise<unknown>): void {
    task.catch((error) => this.scheduler.fail(error));
  }

  sleep(ms: number): Promise<void> {
    return this.scheduler.sleep(ms);
  }

  /** Says whether the condition came to hold in time. */
  async within(ms: number, holds: () => unknown, everyMs = 20): Promise<boolean> {
    for (const deadline = this.now + ms; !holds(); await this.sleep(everyMs)) if (this.now >= deadline) return false;
    return true;
  }

  skew(): Skew {
    const { drift } = this.options;
    return { rate: 1 + this.random.between(-drift, drift), wallOffsetMs: this.random.between(-drift, drift) * 1e6 };
  }

  /** A call whose trace ID is new, which is how the checks later find it in the log. */
  caller(gateway: Gateway, actor: string, timeoutMs: number, traceparent = this.traceparent()): Caller {
    return { actor, deadline: gateway.process.clock.now() + timeoutMs, traceparent };
  }

  traceparent(): string {
    return `00-${this.random.id()}-0000000000000001-01`;
  }

  portsFor(name: string, { clock }: Process): Ports {
    const span = (traceparent: string): Span => ({ traceparent, set() {}, end() {} });
    const log = ({ traceId, clusterId, ...fields }: Attributes, message: string) =>
      this.note(name, `${message} ${Object.entries(fields).join(" ").replaceAll(",", "=")}`);
    return {
      clock,
      random: this.random,
      tracer: { child: (_, parent) => span(parent), root: () => span(this.traceparent()) },
      log: { debug() {}, info: log, warn: log, error: log },
    };
  }
}

export function createWorld(seed: number, options: Partial<Options> = {}): World {
  return new World(new Random(seed), { ...defaultOptions, ...options });
}
