import { setMaxListeners } from "node:events";
import { createSecureServer, type Http2Session } from "node:http2";
import type { TLSSocket } from "node:tls";
import type { DescMethod, DescService, Message } from "@bufbuild/protobuf";
import {
  Code,
  ConnectError,
  type ConnectRouter,
  createContextKey,
  createContextValues,
  type HandlerContext,
  type ServiceImpl,
} from "@connectrpc/connect";
import { connectNodeAdapter } from "@connectrpc/connect-node";
import { type CallContext, divert, ShortCall } from "@quorate/short-path";
import { type Credentials, type Role, roleOf } from "./credentials.ts";
import { guardHandler } from "./guard-handler.ts";
import { type Listener, listenGracefully } from "./listen.ts";
import { reportBadInput } from "./report-bad-input.ts";
import type { Runtime } from "./runtime.ts";
import { addStandardServices } from "./standard-services.ts";
import { internalSettings } from "./windows.ts";

/** The largest message between services. */
export const maxInternalMessageBytes = 16 * 1024 * 1024;

export interface InternalService {
  readonly service: DescService;
  readonly readMaxBytes: number;
  addTo(router: ConnectRouter): void;
  /** Serves a bidirectional call that came by the short path. */
  serve(call: ShortCall): Promise<void>;
}

export interface InternalServerOptions {
  readonly listen: string;
  readonly services: readonly InternalService[];
  /** Why the service is not ready. Empty if it is. */
  readonly problem: () => string;
}

/** The other end of a connection. Every call on that connection has the same object. */
export interface Remote {
  readonly role: Role | undefined;
  readonly host: string;
  readonly closed: Promise<void>;
}

type StreamHandler = (requests: AsyncIterable<Message>, context: CallContext) => AsyncIterable<Message>;

const remoteKey = createContextKey<Remote | undefined>(undefined);

export function remoteOf({ values }: Pick<HandlerContext, "values">): Remote {
  return values.get(remoteKey) as Remote;
}

/** A service that only callers with the certificate of `caller` may use. Others are denied before a message is read. */
export function internalService<T extends DescService>(
  service: T,
  caller: Role,
  implementation: ServiceImpl<T>,
  readMaxBytes = maxInternalMessageBytes,
): InternalService {
  function requestGate({ values }: CallContext): void {
    if (values.get(remoteKey)?.role === caller) return;
    throw new ConnectError(`this call needs the ${caller} role's certificate`, Code.PermissionDenied);
  }
  return {
    service,
    readMaxBytes,
    addTo: (router) => router.service(service, implementation, { requestGate, readMaxBytes }),
    async serve(call) {
      requestGate(call);
      const handler = implementation[call.method.localName] as unknown as StreamHandler;
      await call.answerEach(handler(call.requests, call));
    },
  };
}

/**
 * Serves over mutual TLS, with health and reflection for any role. Closing it aborts the signal of
 * every open call.
 */
export async function serveInternal(
  { credentials, log }: Pick<Runtime, "credentials" | "log">,
  { listen, services, problem }: InternalServerOptions,
): Promise<Listener> {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const remotes = new WeakMap<Http2Session, Remote>();
  const handler = connectNodeAdapter({
    routes(router) {
      for (const each of services) each.addTo(router);
      const described = services.map(({ service }) => service);
      addStandardServices(router, described, problem);
    },
    contextValues(request) {
      const session = "stream" in request ? request.stream.session : undefined;
      return createContextValues().set(remoteKey, session && remotes.get(session));
    },
    interceptors: [reportBadInput],
    acceptCompression: [],
    shutdownSignal: stopping.signal,
  });

  const server = createSecureServer(
    {
      ...tlsOptions(credentials.current),
      requestCert: true,
      rejectUnauthorized: true,
      handshakeTimeout: 10_000,
      maxSessionMemory: 128,
      settings: internalSettings,
    },
    guardHandler(handler),
  );
  const streaming = services.flatMap(({ service }) => service.methods.filter(isBidirectional));
  divert(server, streaming, (stream, headers, method) => {
    const target = services.find(({ service }) => service === method.parent) as InternalService;
    const call = new ShortCall(stream, headers, method, { maxBytes: target.readMaxBytes });
    call.values.set(remoteKey, stream.session && remotes.get(stream.session));
    const stop = (): void => call.abort(stopping.signal.reason);
    if (stopping.signal.aborted) stop();
    // Node 20 forgets a listener's `signal` option at the next garbage collection.
    stopping.signal.addEventListener("abort", stop);
    stream.on("close", () => stopping.signal.removeEventListener("abort", stop));
    target.serve(call).catch((error: unknown) => call.fail(error));
    return true;
  });
  server.on("tlsClientError", ({ code = "" }: NodeJS.ErrnoException) => log.debug({ code }, "a handshake failed"));
  server.on("session", (session) => {
    const certificate = (session.socket as TLSSocket).getPeerX509Certificate();
    const closed = new Promise<void>((resolve) => session.once("close", resolve));
    remotes.set(session, {
      role: certificate && roleOf(certificate),
      host: session.socket.remoteAddress ?? "",
      closed,
    });
  });
  const listener = await listenGracefully(server, listen);
  const stopReloading = credentials.onChange((next) => server.setSecureContext(tlsOptions(next)));
  return {
    address: listener.address,
    close(graceMs) {
      stopReloading();
      stopping.abort(new ConnectError("the service is stopping", Code.Unavailable));
      return listener.close(graceMs);
    },
  };
}

function isBidirectional({ methodKind }: DescMethod): boolean {
  return methodKind === "bidi_streaming";
}

function tlsOptions({ key, cert, ca }: Credentials): { key: string; cert: string; ca: string; minVersion: "TLSv1.3" } {
  return { key, cert, ca, minVersion: "TLSv1.3" };
}
