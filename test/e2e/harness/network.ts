import { EventEmitter, once } from "node:events";
import { connect, createServer, type Server, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { ServiceProcess } from "@quorate/cli/local";

// All nodes show one certificate, so a proxy cannot see who is calling. Each process reports its own ports instead.
const reportPorts = `
import { Socket } from "node:net";
const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  this.once("connect", () => process.connected && process.send({ port: this.localPort }, () => {}));
  return connect.apply(this, args);
};`;

const queuedBytes = 4 * 1024 * 1024;

/**
 * A TCP proxy in front of each node. A partition holds bytes back, as a cut cable does, and delivers them when it
 * heals. Names are those of processes: `n1`, `authority`, `audit`.
 */
export class Network {
  static readonly execArgv = ["--import", `data:text/javascript,${encodeURIComponent(reportPorts)}`];

  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #callers = new Map<number, string>();
  readonly #proxied = new Set([""]);
  readonly #servers: Server[] = [];
  readonly #sockets = new Set<Socket>();
  readonly #delays = new Map<string, number>();
  #peerDelayMs = 0;
  #cuts: ((from: string, to: string) => boolean)[] = [];

  /** Cuts every link between the two groups. */
  partition(left: string[], right: string[]): void {
    this.#cuts.push((from, to) => left.includes(from) && right.includes(to));
  }

  /** Cuts these off from everything else, authorities and the sink included. */
  isolate(...names: string[]): void {
    this.#cuts.push((from, to) => names.includes(from) && !names.includes(to));
  }

  /** Delays everything to and from a process, in each direction. */
  delay(name: string, ms: number): void {
    this.#delays.set(name, ms);
  }

  /** Delays what passes between two proxied processes, in each direction, and what comes from an unknown one. */
  delayPeers(ms: number): void {
    this.#peerDelayMs = ms;
  }

  /** Ends every partition and delay. */
  heal(): void {
    this.#cuts = [];
    this.#delays.clear();
    this.#peerDelayMs = 0;
    this.#changes.emit("change");
  }

  track(service: ServiceProcess): void {
    service.on("message", (message) => {
      this.#callers.set((message as { port: number }).port, service.name);
      this.#changes.emit("change");
    });
  }

  /** Forwards the address `front` to the node `name`, which listens at `back`. */
  async proxy(name: string, front: string, back: string): Promise<void> {
    const portOf = (address: string): number => Number(address.split(":")[1]);
    const server = createServer({ noDelay: true }, (incoming) => {
      const outgoing = connect({ host: "127.0.0.1", port: portOf(back), noDelay: true });
      const { remotePort = 0 } = incoming;
      const ends = (): [string, string] => [this.#callers.get(remotePort) ?? "", name];
      this.#forward(incoming, outgoing, ends);
      this.#forward(outgoing, incoming, ends);
    });
    this.#servers.push(server);
    this.#proxied.add(name);
    await once(server.listen(portOf(front), "127.0.0.1"), "listening");
  }

  close(): void {
    for (const server of this.#servers) server.close();
    for (const socket of this.#sockets) socket.destroy();
    this.heal();
  }

  #forward(source: Socket, target: Socket, ends: () => [string, string]): void {
    let tail = Promise.resolve();
    let queued = 0;
    const inOrder = (deliver: () => void): void => {
      const due = performance.now() + this.#delayOf(ends());
      tail = tail.then(async () => {
        if (due > performance.now()) await sleep(due - performance.now());
        while (this.#isCut(...ends())) await once(this.#changes, "change");
        deliver();
      });
    };
    this.#sockets.add(source);
    source.on("data", (data: Buffer) => {
      queued += data.length;
      if (queued > queuedBytes) source.pause();
      inOrder(() =>
        target.write(data, () => {
          queued -= data.length;
          if (queued <= queuedBytes) source.resume();
        }),
      );
    });
    source.on("error", () => {});
    source.on("close", () => {
      this.#sockets.delete(source);
      inOrder(() => target.destroySoon());
    });
  }

  #delayOf(ends: string[]): number {
    const betweenPeers = ends.every((name) => this.#proxied.has(name)) ? this.#peerDelayMs : 0;
    return ends.reduce((sum, name) => sum + (this.#delays.get(name) ?? 0), betweenPeers);
  }

  #isCut(one: string, other: string): boolean {
    return this.#cuts.some((cut) => cut(one, other) || cut(other, one));
  }
}
