import type { NodeStream, NodeStreamEvents } from "@quorate/authority/logic";
import type { Envelope, Link } from "@quorate/node/logic";
import type { Build } from "../builds/build.ts";
import { deliverResponse, encodeCall, type ServedControl, serveControl } from "./control.ts";
import type { Host } from "./host.ts";
import type { Process } from "./scheduler.ts";
import type { World } from "./world.ts";

/** How long a connection outlives a peer that vanished without closing it. */
const keepAliveMs = 2000;

/** One side of a connection. */
interface End {
  readonly place: string;
  readonly process: Process | undefined;
  readonly build: Build | undefined;
  closed(): void;
}

interface Connection {
  readonly ends: readonly [End, End];
  open: boolean;
}

/** Carries bytes. Each end of a connection writes and reads them with its own build's codec. */
export class Network {
  loss = 0;
  duplication = 0;
  /** The share of messages that are held up, and so overtaken. */
  straggling = 0;
  /** The share of appends that carry only their first few entries, as they would if those were large. */
  shortening = 0;
  latencyMs = 1;
  /** Sees every envelope that a node sends, and the build that is at the other end. */
  tap: ((from: Host, envelope: Envelope, to: Build | undefined) => void) | undefined;
  /** Told whenever a node sends an authority something. */
  tapControl: ((from: Host, to: Build) => void) | undefined;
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
    const [caller, callee] = [from.running, to?.answering(address)];
    const near = { place: from.address, process: caller?.process, build: caller?.build, closed: () => closed(out) };
    const far = {
      place: address,
      process: callee?.process,
      build: callee?.build,
      closed: () => callee?.node?.disconnected(back),
    };
    const connection = this.#connect(near, far);
    const out: Link = this.#link(connection, from, near, far, (envelope) => callee?.node?.receive(envelope, back));
    const back: Link = this.#link(connection, to, far, near, (envelope) => caller?.node?.receive(envelope, out));
    return out;
  }

  /** An authority's stream keeps its order, and breaks rather than lose a message. */
  openControl(caller: Omit<End, "closed"> & { build: Build }, address: string, events: NodeStreamEvents): NodeStream {
    const { scheduler } = this.#world;
    const host = this.#world.hostAt(address);
    const callee = host?.answering(address);
    let listening = true;
    let served: ServedControl | undefined;
    const near = { ...caller, closed: () => listening && events.closed() };
    const far = { place: address, process: callee?.process, build: callee?.build, closed: () => served?.close() };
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
    const send = (bytes: Uint8Array) => {
      if (host && connection.open) this.tapControl?.(host, caller.build);
      down(() => listening && deliverResponse(caller.build, bytes, events));
    };
    const turnAway = () => {
      this.#world.reached("an old authority was turned away");
      this.#close(connection);
    };
    up(() => {
      if (callee?.node && connection.open)
        served = serveControl(callee.node, callee.build, { ...caller, send, turnAway });
    });
    return {
      send: (call) => {
        const bytes = encodeCall(caller.build, call);
        up(() => served?.receive(bytes));
      },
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
        if (host && from.process?.alive) this.tap?.(host, envelope, to.build);
        if (!connection.open || this.#isCut(from, to) || random.chance(this.loss) || this.filter?.(envelope)) return;
        const bytes = from.build?.encodeEnvelope(envelope);
        const arrive = () => {
          const received = bytes && to.build?.decodeEnvelope(bytes);
          if (received) deliver(received);
        };
        arrivesAt = Math.max(arrivesAt + 0.001, scheduler.now + this.latencyMs * random.between(0.5, 1.5));
        const late = () => scheduler.after(random.scale(1, 3000), arrive, to.process);
        if (random.chance(this.straggling)) late();
        else scheduler.after(arrivesAt - scheduler.now, arrive, to.process);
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
