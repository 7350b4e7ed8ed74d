import type { ClientHttp2Stream } from "node:http2";
import { connect } from "node:tls";
import type { DescMessage, DescMethodBiDiStreaming, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import type { Interceptor, Transport } from "@connectrpc/connect";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";
import { callStream } from "@quorate/short-path";
import { type Credentials, type Role, roleName } from "./credentials.ts";
import { splitAddress } from "./listen.ts";
import { maxInternalMessageBytes } from "./serve-internal.ts";
import { setVersions } from "./version.ts";
import { internalSettings, widenWindow } from "./windows.ts";

export interface Connection {
  /** Pass it to Connect's `createClient`. */
  readonly transport: Transport;
  /** A bidirectional call, on the short path. */
  stream<I extends DescMessage, O extends DescMessage>(
    method: DescMethodBiDiStreaming<I, O>,
    requests: AsyncIterable<MessageInitShape<I>>,
  ): AsyncIterable<MessageShape<O>>;
  /** Fails every open call. */
  close(): void;
}

const liveness = { connectTimeoutMs: 3000, pingIntervalMs: 2000, pingTimeoutMs: 3000 };

const sayVersions: Interceptor = (next) => (request) => {
  setVersions(request.header);
  return next(request);
};

/** Connect shows a session only through its streams. */
class WideSessions extends Http2SessionManager {
  override async request(...call: Parameters<Http2SessionManager["request"]>): Promise<ClientHttp2Stream> {
    const stream = await super.request(...call);
    widenWindow(stream.session);
    return stream;
  }
}

/**
 * A connection to a service that must show the certificate of `server`. It connects at the first
 * call, and again at the first call after a break, with the credentials and the IP of that moment.
 */
export function dial(address: string, server: Role, credentials: { readonly current: Credentials }): Connection {
  const baseUrl = `https://${roleName(server)}`;
  const sessionManager = new WideSessions(baseUrl, liveness, {
    settings: internalSettings,
    maxSessionMemory: 128,
    createConnection: () =>
      connect({
        ...splitAddress(address),
        servername: roleName(server),
        secureContext: credentials.current.context,
        ALPNProtocols: ["h2"],
        // Stated, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn the role check off.
        rejectUnauthorized: true,
      }),
  });
  return {
    transport: createGrpcTransport({
      baseUrl,
      sessionManager,
      interceptors: [sayVersions],
      acceptCompression: [],
      readMaxBytes: maxInternalMessageBytes,
    }),
    stream(method, requests) {
      const headers = new Headers();
      setVersions(headers);
      return callStream(method, requests, { sessions: sessionManager, headers, maxBytes: maxInternalMessageBytes });
    },
    close: () => sessionManager.abort(),
  };
}
