import type { NodeStream, NodeStreamEvents } from "@quorate/authority/logic";
import type { Envelope, Link } from "@quorate/node/logic";
import type { Host } from "./host.ts";
import type { Process } from "./scheduler.ts";
import type { World } from "./world.ts";

/** How long a connection outlives a peer that vanished without closing it. */
const keepAliveMs = 2000;

/** One side of a connection. */
interface End {
  readonly place: string;
  readonly process: Process | undefined;
  closed(): void;
}

interface Connection {
  readonly ends: readonly [End, End];
  open: boolean;
}

export class Network {
  loss = 0;
  duplication = 0;
  /** The share of messages that are held up, and so overtaken. */
  straggling = 0;
  /** The share of appends that carry only their first few entries, as they would if those were large. */
  shortening = 0;
  latencyMs = 1;
  /** Sees every envelope that a node sends. */
  tap: ((from: Host, envelope: Envelope) => void) | undefined;
  /** Drops the envelopes for which it is true. */
  filter: ((envelope: Envelope) => boolean) | undefined;
  readonly #world: World;
  readonly #cuts = new Set<string>();
  readonly #connections = new Set<Connection>();

  constructor(world: World) {
    this.#world = world;
  }

  /** Nothing gets from one place to the other. The way back stays as it is. */
  cut(from: string, to: string): void {
    this.#cuts.add(`${from}>${to}`);
  }

  separate(some: readonly string[], others: readonly string[]): void {
    for (const one of some) for (const other of others) if (one !== other) this.cut(one, other);
    for (const one of some) for (const other of others) if (one !== other) this.cut(other, one);
  }

  heal(): void {
    this.#cuts.clear();
  }

  /** Closes the connections between two places, which both notice. */
  reset(one: string, other: string): void {
    for (const connection of this.#connections) {
      const places = connection.ends.map((end) => end.place);
      if (places.includes(one) && places.includes(other)) this.#close(connection);
    }
  }

  /** A killed process has its sockets closed for it. A machine that loses power has not. */
  died(process: Process, silently: boolean): void {
    for (const connection of this.#connections) {
      if (connection.ends.some((end) => end.process === process)) this.#close(connection, silently ? keepAliveMs : 0);
    }
  }

  dial(from: Host, address: string, closed: (link: Link) => void): Link {
    const to = this.#world.hostAt(address);
    const [caller, callee] = [from.running, to?.running?.node && to.running];
    const near = { place: from.address, process: caller?.process, closed: () => closed(out) };
    const far = { place: address, process: callee?.process, closed: () => callee?.node?.disconnected(back) };
    const connection = this.#connect(near, far);
    const out: Link = this.#link(connection, from, near, far, (envelope) => callee?.node?.receive(envelope, back));
    const back: Link = this.#link(connection, to, far, near, (envelope) => caller?.node?.receive(envelope, out));
    return out;
  }

  /** An authority's stream keeps its order, and breaks rather than lose a message. */
  openControl(place: string, process: Process, address: string, events: NodeStreamEvents): NodeStream {
    const { scheduler } = this.#world;
    const callee = this.#world.hostAt(address)?.running;
    const node = callee?.node;
    let listening = true;
    let unsubscribe = () => {};
    const near = { place, process, closed: () => listening && events.closed() };
    const far = { place: address, process: node && callee.process, closed: () => unsubscribe() };
    const connection = this.#connect(near, far);
    const lane = (from: End, to: End) => {
      let arrivesAt = 0;
      return (deliver: () => void) => {
        if (!connection.open) return;
        if (this.#isCut(from, to)) return this.#close(connection, keepAliveMs);
        arrivesAt = Math.max(arrivesAt + 0.001, scheduler.now + this.#delay());
        scheduler.after(arrivesAt - scheduler.now, deliver, to.process);
      };
    };
    const [up, down] = [lane(near, far), lane(far, near)];
    up(() => {
      if (node && connection.open)
        unsubscribe = node.subscribe((notice) => down(() => listening && events.notice(notice)));
    });
    return {
      send: (call) => up(() => node?.call(call).then((answer) => down(() => listening && events.answer(answer)))),
      close: () => {
        listening = false;
        this.#close(connection);
      },
    };
  }

  #link(
    connection: Connection,
    host: Host | undefined,
    from: End,
    to: End,
    deliver: (envelope: Envelope) => void,
  ): Link {
    const { random, scheduler } = this.#world;
    let arrivesAt = 0;
    return {
      send: (whole) => {
        const envelope = this.#shorten(whole);
        if (host && from.process?.alive) this.tap?.(host, envelope);
        if (!connection.open || this.#isCut(from, to) || random.chance(this.loss) || this.filter?.(envelope)) return;
        arrivesAt = Math.max(arrivesAt + 0.001, scheduler.now + this.latencyMs * random.between(0.5, 1.5));
        const late = () => scheduler.after(random.scale(1, 3000), () => deliver(envelope), to.process);
        if (random.chance(this.straggling)) late();
        else scheduler.after(arrivesAt - scheduler.now, () => deliver(envelope), to.process);
        if (random.chance(this.duplication)) late();
      },
    };
  }

  #shorten(envelope: Envelope): Envelope {
    const { body } = envelope;
    const { random } = this.#world;
    if (body.case !== "raft" || body.value.kind !== "append" || body.value.entries.length < 2) return envelope;
    if (!random.chance(this.shortening)) return envelope;
    const entries = body.value.entries.slice(0, random.integer(1, body.value.entries.length - 1));
    return { ...envelope, body: { case: "raft", value: { ...body.value, entries } } };
  }

  #connect(near: End, far: End): Connection {
    const connection: Connection = { ends: [near, far], open: true };
    this.#connections.add(connection);
    if (this.#isCut(near, far) || this.#isCut(far, near)) this.#close(connection, keepAliveMs / 2);
    else if (!far.process) this.#close(connection);
    return connection;
  }

  #close(connection: Connection, afterMs = 0): void {
    if (!connection.open) return;
    connection.open = false;
    this.#connections.delete(connection);
    for (const end of connection.ends) {
      if (end.process) this.#world.scheduler.after(afterMs + 1.6 * this.latencyMs, end.closed, end.process);
    }
  }

  #isCut(from: End, to: End): boolean {
    return this.#cuts.size > 0 && this.#cuts.has(`${from.place}>${to.place}`);
  }

  #delay(): number {
    const { random } = this.#world;
    return random.chance(this.straggling / 4) ? random.scale(1, 1000) : this.latencyMs * random.between(0.5, 1.5);
  }
}
