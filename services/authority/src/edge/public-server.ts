import { lookup } from "node:dns/promises";
import { createSecureServer, createServer } from "node:http2";
import { BlockList, type Server } from "node:net";
import {
  causeOf,
  type HttpHandler,
  type KeyPair,
  type Listener,
  listenGracefully,
  OperatorError,
  type Reloading,
  splitAddress,
} from "@quorate/runtime";
import type { Connections } from "./connections.ts";
import { createPlaintextServer } from "./plaintext-server.ts";

export interface PublicServerOptions {
  readonly listen: string;
  readonly tls: Reloading<KeyPair> | undefined;
  readonly insecurePlaintext: boolean;
}

const http2Options = {
  maxSessionMemory: 64,
  // The largest request in one round trip. More would only let a stream that is not being read hold more memory.
  settings: { initialWindowSize: 1024 * 1024 },
};

/** One port for HTTP/1.1 and HTTP/2. With TLS it takes no plaintext. */
export async function servePublic(
  options: PublicServerOptions,
  connections: Connections,
  handler: HttpHandler,
  divert: (http2: Server) => void,
): Promise<Listener> {
  const { listen, tls } = options;
  if (!tls && !options.insecurePlaintext && !(await isLoopback(listen))) {
    throw new OperatorError(
      `${listen} is not a loopback address, so tokens would cross the network in the clear: give --tls-cert and --tls-key, or --insecure-plaintext`,
    );
  }
  const http2 = tls ? createTlsServer(tls, handler) : createServer(http2Options, handler);
  divert(http2);
  const server = tls ? http2 : createPlaintextServer(http2, handler);
  connections.watch(server);
  return listenGracefully(server, listen);
}

function createTlsServer(tls: Reloading<KeyPair>, handler: HttpHandler): Server {
  const pair = ({ key, cert }: KeyPair): { key: string; cert: string } => ({ key, cert });
  const server = createSecureServer({ ...http2Options, ...pair(tls.current), allowHTTP1: true }, handler);
  tls.onChange((next) => server.setSecureContext(pair(next)));
  return server;
}

async function isLoopback(listen: string): Promise<boolean> {
  const loopback = new BlockList();
  loopback.addSubnet("127.0.0.0", 8);
  loopback.addAddress("::1", "ipv6");
  const { host } = splitAddress(listen);
  const found = await lookup(host, { all: true }).catch((error: unknown) => {
    throw new OperatorError(`cannot listen on ${listen}: ${causeOf(error)}`);
  });
  return found.every(({ address, family }) => loopback.check(address, family === 6 ? "ipv6" : "ipv4"));
}
