import { lookup } from "node:dns/promises";
import type { RequestListener } from "node:http";
import { createSecureServer } from "node:http2";
import { BlockList } from "node:net";
import { createServer as createPolyglotServer } from "@httptoolkit/httpolyglot";
import {
  causeOf,
  guardHandler,
  type HttpHandler,
  type KeyPair,
  type Listener,
  listenGracefully,
  OperatorError,
  type Reloading,
  splitAddress,
} from "@quorate/runtime";

export interface PublicServerOptions {
  readonly listen: string;
  readonly tls: Reloading<KeyPair> | undefined;
  readonly insecurePlaintext: boolean;
}

const http2 = { maxSessionMemory: 64 };

/** One port for HTTP/1.1 and HTTP/2. With TLS it takes no plaintext. */
export async function servePublic(options: PublicServerOptions, handler: HttpHandler): Promise<Listener> {
  const { listen, tls } = options;
  if (tls) {
    const pair = ({ key, cert }: KeyPair): { key: string; cert: string } => ({ key, cert });
    const server = createSecureServer({ ...http2, ...pair(tls.current), allowHTTP1: true }, guardHandler(handler));
    tls.onChange((next) => server.setSecureContext(pair(next)));
    return listenGracefully(server, listen);
  }
  if (!options.insecurePlaintext && !(await isLoopback(listen))) {
    throw new OperatorError(
      `${listen} is not a loopback address, so tokens would cross the network in the clear: give --tls-cert and --tls-key, or --insecure-plaintext`,
    );
  }
  return listenGracefully(createPolyglotServer({ http2 }, guardHandler(handler) as RequestListener), listen);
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
