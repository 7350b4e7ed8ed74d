import { once } from "node:events";
import type { Http2Session } from "node:http2";
import type { AddressInfo, Server, Socket } from "node:net";
import { causeOf, OperatorError } from "./operator-error.ts";
import { widenWindow } from "./windows.ts";

export interface Listener {
  /** The host as it was given, with the port that was taken. */
  readonly address: string;
  /** Stops accepting, gives open calls this long to finish, and then cuts them off. */
  close(graceMs?: number): Promise<void>;
}

const keepAliveMs = 10_000;
const defaultGraceMs = 200;

export function splitAddress(address: string): { host: string; port: number } {
  const match = /^(?:\[([0-9a-f:.]+)\]|([\w.-]+)):(\d{1,5})$/i.exec(address.trim());
  const host = match?.[1] ?? match?.[2];
  const port = Number(match?.[3]);
  if (host === undefined || port > 65535) {
    throw new OperatorError(`${JSON.stringify(address)} is not HOST:PORT, such as 127.0.0.1:7000 or [::1]:7000`);
  }
  return { host, port };
}

/** Resolves to the address once the server accepts connections. */
export async function listen(server: Server, address: string): Promise<string> {
  const { host, port } = splitAddress(address);
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new OperatorError(`cannot listen on ${address}: ${causeOf(error)}`);
  }
  return `${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}

/** Listens with an HTTP/2 server, and keeps track of its connections so that it can be closed in bounded time. */
export async function listenGracefully(server: Server, address: string): Promise<Listener> {
  const sockets = new Set<Socket>();
  const sessions = new Set<Http2Session>();
  server.on("connection", (socket: Socket) => {
    sockets.add(socket.setNoDelay().setKeepAlive(true, keepAliveMs));
    socket.once("close", () => sockets.delete(socket));
  });
  server.on("session", (session: Http2Session) => {
    widenWindow(session);
    sessions.add(session);
    session.once("close", () => sessions.delete(session));
  });
  return {
    address: await listen(server, address),
    async close(graceMs = defaultGraceMs) {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const session of sessions) session.close();
      const timer = setTimeout(() => {
        for (const session of sessions) session.destroy();
        for (const socket of sockets) socket.destroy();
      }, graceMs);
      await closed;
      clearTimeout(timer);
    },
  };
}
