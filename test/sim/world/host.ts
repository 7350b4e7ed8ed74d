import type { Inspectable, Link, Node, NodePorts } from "@quorate/node/logic";
import type { Disk } from "@quorate/storage/disk";
import type { Build } from "../builds/build.ts";
import { DiskFull, type Drive, openDisk, Platter } from "./disk.ts";
import { Process, type Skew } from "./scheduler.ts";
import type { World } from "./world.ts";

export interface Running {
  readonly process: Process;
  readonly build: Build;
  readonly moved: boolean;
  endedAt?: number;
  /** Absent until it has started. */
  node?: Node & Inspectable;
}

export const zones = ["east", "west", "north"];

/** A machine with one address and one disk, which may be running a node. */
export class Host {
  name: string;
  readonly address: string;
  zone: string;
  platter = new Platter();
  /** What its next start runs. */
  build: Build;
  running: Running | undefined;
  diskMs: number;
  diskStuckUntil = 0;
  diskFull = false;
  /** Its next start is at another address, which nobody knows. It can still call out. */
  moved = false;
  /** How wrong its wall clock is at its next start. */
  wallErrorMs = 0;
  /** In place of the platter, and of ending the run when the node fails. */
  drive: { open(perform: Drive["perform"]): Disk; failed(error: Error): void } | undefined;
  /** It is gone for good, and nothing restarts it. */
  destroyed = false;
  #stoppedAt = Number.NEGATIVE_INFINITY;
  readonly #world: World;
  readonly #skew: Skew;

  constructor(world: World, number: number) {
    this.#world = world;
    this.name = `n${number}`;
    this.address = `host${number}:7000`;
    this.zone = zones[number % zones.length] as string;
    this.build = world.options.build;
    this.diskMs = world.options.diskMs;
    this.#skew = world.skew();
  }

  get replica() {
    return this.running?.node?.replica;
  }

  hasRunSince(time: number): boolean {
    return this.running !== undefined || this.#stoppedAt >= time;
  }

  start(): void {
    if (this.running || this.destroyed) return;
    const world = this.#world;
    const { build } = this;
    if (this.platter.format > build.version) {
      world.note(this.name, `exits: its disk has format ${this.platter.format}`);
      world.reached("an old node was refused its disk");
      return;
    }
    const skew = { ...this.#skew, wallOffsetMs: this.#skew.wallOffsetMs + this.wallErrorMs };
    const running: Running = { process: new Process(world.scheduler, skew), build, moved: this.moved };
    this.running = running;
    const { name, zone } = this;
    const address = this.moved ? `moved-${this.address}` : this.address;
    const ports = this.#ports(running);
    const settings = { ...world.options.settings, name, address, zone, softwareVersion: build.name };
    build.startNode(settings, ports).then((node) => {
      running.node = node;
      world.started(this, running);
    }, ports.fail);
  }

  /** The node that takes a call to this address, if any. */
  answering(address: string): Running | undefined {
    const { running } = this;
    return running?.node && running.moved === address.startsWith("moved-") ? running : undefined;
  }

  /** Whatever was not yet durable is lost. */
  crash(silently = false): void {
    const { running } = this;
    if (!running) return;
    this.#world.note(this.name, silently ? "loses power" : "is killed");
    running.process.alive = false;
    running.endedAt = this.#world.now;
    this.#stoppedAt = this.#world.now;
    this.running = undefined;
    this.#world.network.died(running.process, silently);
  }

  async stop(): Promise<void> {
    const { running } = this;
    this.#world.note(this.name, "is asked to stop");
    await running?.node?.stop().catch(() => undefined);
    if (this.running === running) this.crash();
  }

  /** Kills the node, if it runs another build. */
  install(build: Build): void {
    if (this.running?.build !== build) this.crash();
    if (this.build !== build) this.#world.note(this.name, `gets the ${build.name} build`);
    this.build = build;
  }

  wipe(name = this.name): void {
    this.crash();
    this.#world.note(this.name, `is wiped, to come back as ${name}`);
    this.platter = new Platter();
    this.name = name;
  }

  #ports(running: Running): NodePorts {
    const world = this.#world;
    const { platter } = this;
    const links = new Map<string, Link>();
    const perform = this.#queue(running.process);
    return {
      ...world.portsFor(this.name, running.process),
      disk:
        this.drive?.open(perform) ??
        openDisk(platter, {
          perform,
          isFull: () => this.diskFull,
          wrote: (transaction) => world.onWrite?.(this, transaction),
        }),
      network: {
        dial: (address) => {
          const link =
            links.get(address) ??
            world.network.dial(this, address, (closed) => {
              links.delete(address);
              running.node?.disconnected(closed);
            });
          links.set(address, link);
          return link;
        },
      },
      peersFile: {
        path: "peers.json",
        read: () => perform(() => platter.peersFile),
        retire: () =>
          perform(() => {
            platter.peersFile = undefined;
          }),
      },
      certificateExpiry: () => 0,
      measure: () => {},
      fail: (error) => {
        if (this.drive) return this.drive.failed(error);
        if (!(error instanceof DiskFull)) return world.scheduler.fail(error);
        world.reached("a node stopped on a failed write");
        if (this.running === running) this.crash();
      },
    };
  }

  /** A write becomes durable a moment before the node hears so, and a crash can fall in between. */
  #queue(process: Process) {
    const { scheduler, random } = this.#world;
    let busyUntil = 0;
    return <Result>(work: () => Result) =>
      new Promise<Result>((resolve, reject) => {
        const takes = this.diskMs * random.between(0.5, 1.5);
        busyUntil = Math.max(busyUntil, scheduler.now, this.diskStuckUntil) + takes;
        scheduler.after(busyUntil - takes / 4 - scheduler.now, () => {
          if (!process.alive) return;
          try {
            const result = work();
            scheduler.after(takes / 4, () => resolve(result), process);
          } catch (error) {
            scheduler.after(takes / 4, () => reject(error), process);
          }
        });
      });
  }
}
