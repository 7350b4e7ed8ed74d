import { ConnectError, type Transport } from "@connectrpc/connect";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";
import { unreachable } from "./errors.ts";

/** A frozen authority keeps its sockets open. Only an unanswered ping or handshake gives it away. */
const pingIntervalMs = 1000;
const silenceMs = 2000;

export interface Credentials {
  readonly token: string;
  readonly ca?: string | Uint8Array | undefined;
}

/** One HTTP/2 connection to one authority, made again whenever it is needed. */
export class Connection {
  readonly url: string;
  readonly transport: Transport;
  readonly #sessions: Http2SessionManager;

  /** Calls on a `background` connection do not keep the process alive. */
  constructor(url: string, { token, ca }: Credentials, background: boolean) {
    const sessions = new Http2SessionManager(
      url,
      { pingIntervalMs, pingTimeoutMs: silenceMs, connectTimeoutMs: silenceMs },
      ca === undefined ? {} : { ca: Buffer.from(ca) },
    );
    this.url = url;
    this.#sessions = sessions;
    this.transport = createGrpcTransport({
      baseUrl: url,
      acceptCompression: [],
      sessionManager: {
        authority: sessions.authority,
        notifyResponseByteRead: (stream) => sessions.notifyResponseByteRead(stream),
        async request(method, path, headers, options) {
          const stream = await sessions.request(
            method,
            path,
            { ...headers, authorization: `Bearer ${token}` },
            options,
          );
          if (background) stream.session?.unref();
          return stream;
        },
      },
    });
  }

  /** Connecting is a step of its own because a failure here proves that nothing was sent. */
  async open(): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const silence = new Promise<"silent">((resolve) => {
      timer = setTimeout(resolve, silenceMs, "silent");
    });
    const state = await Promise.race([this.#sessions.connect(), silence]);
    clearTimeout(timer);
    if (state === "silent") throw unreachable(this.url, `silent for ${silenceMs} ms`);
    if (state !== "error") return;
    throw unreachable(this.url, ConnectError.from(this.#sessions.error() ?? "connection closed").rawMessage);
  }

  close(): void {
    this.#sessions.abort();
  }
}
