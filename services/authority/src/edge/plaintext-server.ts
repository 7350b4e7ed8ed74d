import { createServer as createHttp1Server } from "node:http";
import { createServer, type Server, type Socket } from "node:net";
import type { HttpHandler } from "@quorate/runtime";

/** How HTTP/2's preface begins, and no HTTP/1.1 request. */
const preface = "PRI ";

/** Serves both versions of HTTP on one port. Like an HTTP/2 server, it emits `connection` and `session`. */
export function createPlaintextServer(http2: Server, handler: HttpHandler): Server {
  const http1 = createHttp1Server(handler);

  function dispatch(socket: Socket): void {
    const start: Buffer | null = socket.read(preface.length);
    if (start === null) return void socket.once("readable", () => dispatch(socket));
    if (start.length < preface.length) return void socket.destroy();
    socket.unshift(start);
    (start.toString("latin1") === preface ? http2 : http1).emit("connection", socket);
  }

  const server = createServer((socket) => dispatch(socket.on("error", () => {})));
  http2.on("session", (session) => server.emit("session", session));
  return server;
}
