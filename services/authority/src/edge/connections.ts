import { readFileSync } from "node:fs";
import type { Http2Session } from "node:http2";
import type { Server, Socket } from "node:net";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Clock } from "@quorate/runtime/ports";
import { Share } from "@quorate/state";

/** How long a connection may take to make its first request, and then go without one. */
const firstRequestMs = 10_000;
const idleMs = 120_000;
const sweepMs = 1000;
const mostConnections = 50_000;
/** For the authority's own files, and its connections to nodes. */
const spareDescriptors = 200;

export interface PublicConnection {
  readonly id: string;
  readonly socket: Socket;
  session: Http2Session | undefined;
  /** Requests in progress, with or without a token. */
  requests: number;
  /** When it is closed, unless a request is in progress. */
  closeAt: number;
  /** The admitted calls among its requests, and the actor that it is charged to while there are any. */
  calls: number;
  actor: string;
}

/**
 * The public port's connections. There is always room for a new one: those that carry calls are a share of less than
 * all, and of the others the oldest gives way.
 */
export class Connections {
  readonly share: Share;
  readonly #clock: Clock;
  readonly #capacity = Math.min(mostConnections, Math.max(descriptorLimit() - spareDescriptors, 50));
  readonly #all = new Map<string, PublicConnection>();
  readonly #bySession = new WeakMap<Http2Session, PublicConnection>();
  /** Those with no admitted call, oldest first. */
  readonly #dispensable = new Set<PublicConnection>();

  constructor(clock: Clock) {
    this.#clock = clock;
    // A share's reserves can take it to a little over twice its limit.
    this.share = new Share("connections", Math.floor(this.#capacity * 0.45));
  }

  watch(server: Server): void {
    server.on("connection", (socket) => this.#add(socket));
    server.on("session", (session: Http2Session) => {
      const connection = this.find(session.socket);
      if (!connection) return;
      connection.session = session;
      this.#bySession.set(session, connection);
    });
    const timer = setInterval(() => this.#sweep(), sweepMs).unref();
    server.once("close", () => clearInterval(timer));
  }

  /** Finds nothing once it has closed. */
  find(socket: Socket): PublicConnection | undefined {
    return this.#all.get(idOf(socket));
  }

  ofSession(session: Http2Session | undefined): PublicConnection | undefined {
    return session && this.#bySession.get(session);
  }

  requestBegan(connection: PublicConnection): void {
    connection.requests++;
  }

  requestEnded(connection: PublicConnection): void {
    connection.requests--;
    connection.closeAt = this.#clock.now() + idleMs;
  }

  /** Why the connection cannot carry a call of this actor. */
  check(connection: PublicConnection, actor: string, urgent: boolean): Refusal | undefined {
    return connection.calls > 0 ? undefined : this.share.check(actor, 1, urgent);
  }

  callBegan(connection: PublicConnection, actor: string): void {
    if (connection.calls++ > 0) return;
    connection.actor = actor;
    this.share.add(actor, 1);
    this.#dispensable.delete(connection);
  }

  callEnded(connection: PublicConnection): void {
    if (--connection.calls > 0) return;
    this.share.add(connection.actor, -1);
    if (!connection.socket.destroyed) this.#dispensable.add(connection);
  }

  #add(socket: Socket): void {
    if (socket.remotePort === undefined) return void socket.destroy();
    const [oldest] = this.#dispensable;
    if (oldest && this.#all.size >= this.#capacity) this.#drop(oldest);
    const closeAt = this.#clock.now() + firstRequestMs;
    const connection = { id: idOf(socket), socket, session: undefined, requests: 0, closeAt, calls: 0, actor: "" };
    this.#all.set(connection.id, connection);
    this.#dispensable.add(connection);
    socket.once("close", () => this.#drop(connection));
  }

  #drop(connection: PublicConnection): void {
    if (this.#all.get(connection.id) === connection) this.#all.delete(connection.id);
    this.#dispensable.delete(connection);
    connection.socket.destroy();
  }

  #sweep(): void {
    const now = this.#clock.now();
    for (const connection of this.#dispensable) {
      const { requests, closeAt, session } = connection;
      if (requests > 0 || now < closeAt) continue;
      // HTTP/2 can first tell the client that a request now on its way was not taken.
      if (session && !session.closed && !session.destroyed) session.close();
      else this.#drop(connection);
    }
  }
}

/** TLS and HTTP/2 each wrap the socket, and only its addresses show through both. */
function idOf({ localAddress, remoteAddress, remotePort }: Socket): string {
  return `${localAddress} ${remoteAddress} ${remotePort}`;
}

/** Only Linux says. Elsewhere this is what macOS allows by default. */
function descriptorLimit(): number {
  try {
    return Number(/^Max open files +(\d+)/m.exec(readFileSync("/proc/self/limits", "utf8"))?.[1] ?? Infinity);
  } catch {
    return 10_240;
  }
}
