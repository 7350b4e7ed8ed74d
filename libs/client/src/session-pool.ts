import type { ClientHttp2Stream, Http2Session, OutgoingHttpHeaders } from "node:http2";
import { Http2SessionManager } from "@connectrpc/connect-node";

/** A host that is cut off keeps its sockets open. Only an unanswered ping or handshake gives it away. */
const pingIntervalMs = 1000;
export const silenceMs = 2000;

/** At HTTP/2's default of 64 KiB in a round trip, an answer would wait seconds behind a few lists. */
const streamWindowBytes = 4 * 1024 * 1024;
const connectionWindowBytes = 16 * 1024 * 1024;

/** What every server allows, and the most to ask of any: Node ends a connection on which 1,000 are canceled at once. */
const streamLimits = { least: 100, most: 500 };

interface Slot {
  readonly manager: Http2SessionManager;
  streams: number;
}

/**
 * The HTTP/2 connections to one URL: one, and more while it is full. A proxy allows few streams on each, and a call
 * beyond those would wait unsent behind watches that never end.
 */
export class SessionPool {
  readonly #create: () => Slot;
  readonly #slots: Slot[] = [];
  readonly #prepared = new WeakSet<Http2Session>();
  readonly #managers = new WeakMap<ClientHttp2Stream, Http2SessionManager>();
  #limit = streamLimits.least;

  constructor(url: string, ca: string | Uint8Array | undefined) {
    const pings = { pingIntervalMs, pingTimeoutMs: silenceMs, connectTimeoutMs: silenceMs };
    const options = {
      settings: { initialWindowSize: streamWindowBytes },
      // Past this many megabytes of requests not yet sent, Node resets the streams whose answers arrive.
      maxSessionMemory: 1024,
      ...(ca !== undefined && { ca: Buffer.from(ca) }),
    };
    this.#create = () => ({ manager: new Http2SessionManager(url, pings, options), streams: 0 });
  }

  /** The one that would take the next request. */
  get next(): Http2SessionManager {
    return this.#withRoom().manager;
  }

  async request(method: string, path: string, headers: OutgoingHttpHeaders): Promise<ClientHttp2Stream> {
    const slot = this.#withRoom();
    slot.streams++;
    try {
      const stream = await slot.manager.request(method, path, headers, {});
      this.#managers.set(stream, slot.manager);
      if (stream.session) this.#prepare(stream.session);
      return stream.once("close", () => slot.streams--);
    } catch (error) {
      slot.streams--;
      throw error;
    }
  }

  /** Bytes that arrive make a ping needless. */
  noteRead(stream: ClientHttp2Stream): void {
    this.#managers.get(stream)?.notifyResponseByteRead(stream);
  }

  /** Fails every open stream. The next request connects again. */
  abort(reason?: Error): void {
    for (const { manager } of this.#slots) manager.abort(reason);
  }

  #withRoom(): Slot {
    let slot = this.#slots.find(({ streams }) => streams < this.#limit);
    if (!slot) {
      slot = this.#create();
      this.#slots.push(slot);
    }
    return slot;
  }

  #prepare(session: Http2Session): void {
    if (this.#prepared.has(session) || session.destroyed) return;
    this.#prepared.add(session);
    session.setLocalWindowSize(connectionWindowBytes);
    session.on("remoteSettings", ({ maxConcurrentStreams = streamLimits.most }) => {
      this.#limit = Math.max(1, Math.min(maxConcurrentStreams, streamLimits.most));
    });
  }
}
