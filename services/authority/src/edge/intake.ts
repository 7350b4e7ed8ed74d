import type { EventEmitter } from "node:events";
import type { DescMethod, DescService } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import type { HttpHandler } from "@quorate/runtime";
import type { Clock } from "@quorate/runtime/ports";
import { divert, pathOf } from "@quorate/short-path";
import { refuse } from "@quorate/state";
import type { Connections, PublicConnection } from "./connections.ts";
import { errorOf } from "./errors.ts";
import type { Gate } from "./gate.ts";
import { Pacer } from "./pacer.ts";
import type { Recorder } from "./recorder.ts";
import { turnAway } from "./turn-away.ts";

export interface IntakeParts {
  readonly clock: Clock;
  readonly connections: Connections;
  readonly recorder: Recorder;
  /** The services behind the gate. */
  readonly services: readonly DescService[];
}

/** A few seconds' work. */
const maxBacklog = 4096;
/** What it costs to start a call on the short path, against one through Connect. */
const shortCost = 1 / 4;
const maxTokenlessStreams = 1000;
const tokenlessStream = /^\/grpc\..*\/(Watch|ServerReflectionInfo)$/;

const backlogFull = overloaded(`this connection has ${maxBacklog} calls of this RPC waiting to start`);
const tokenlessFull = overloaded(`this authority has ${maxTokenlessStreams} health and reflection streams open`);

/**
 * What happens to a request before its token is looked at. Each RPC of each connection waits in a lane of its own, so a
 * burst delays only itself.
 */
export class Intake {
  readonly #parts: IntakeParts;
  readonly #pacer: Pacer;
  readonly #methods: Map<string, DescMethod>;
  #tokenless = 0;

  constructor(parts: IntakeParts) {
    this.#parts = parts;
    this.#pacer = new Pacer(parts.clock);
    this.#methods = new Map(parts.services.flatMap(({ methods }) => methods.map((method) => [pathOf(method), method])));
  }

  around(handler: HttpHandler): HttpHandler {
    const { connections, recorder } = this.#parts;
    return (request, response) => {
      const connection = connections.find(request.socket);
      if (!connection) return void response.destroy();
      const path = request.url?.split("?", 1)[0] ?? "";
      const method = this.#methods.get(path);
      if (!method && tokenlessStream.test(path)) {
        response.once("close", () => this.#tokenless--);
        if (++this.#tokenless > maxTokenlessStreams) return tokenlessFull(request, response);
      }
      const misused = method && method.methodKind !== "unary" && isPlainJson(request.headers["content-type"]);
      const start = (): void => (misused ? explainStreaming(method) : handler)(request, response);
      if (this.#enter(connection, method, response, start)) return;
      if (method) recorder.ended(method.name, "resource_exhausted");
      recorder.refused("OVERLOADED");
      backlogFull(request, response);
    };
  }

  /** A call for which there is no room is left to the other path, which turns it away. */
  divert(server: EventEmitter, gate: Pick<Gate, "serveShort">): void {
    const methods = [...this.#methods.values()].filter(({ methodKind }) => methodKind !== "server_streaming");
    divert(server, methods, (stream, headers, method) => {
      const connection = this.#parts.connections.ofSession(stream.session);
      if (!connection) return false;
      const start = (): void => void gate.serveShort(stream, headers, method, connection);
      return this.#enter(connection, method, stream, start, shortCost);
    });
  }

  /** Starts a request in its turn, unless it has closed by then. False if its lane is full. */
  #enter(
    connection: PublicConnection,
    method: DescMethod | undefined,
    request: EventEmitter,
    start: () => void,
    cost = 1,
  ): boolean {
    const { connections, recorder } = this.#parts;
    const lane = method ? connection.id + pathOf(method) : connection.id;
    if (this.#pacer.waiting(lane) >= maxBacklog) return false;
    let closed = false;
    connections.requestBegan(connection);
    request.once("close", () => {
      closed = true;
      connections.requestEnded(connection);
    });
    this.#pacer.add(lane, () => (closed ? method && recorder.ended(method.name, "canceled") : start()), cost);
    return true;
  }
}

function overloaded(cause: string): HttpHandler {
  return turnAway(errorOf(refuse("OVERLOADED", `${cause}: retry later`), { traceparent: "" }));
}

/** The second is what curl sends when it is given no type. */
function isPlainJson(contentType = ""): boolean {
  return /^application\/(json|x-www-form-urlencoded)\b/i.test(contentType);
}

function explainStreaming({ parent, name, methodKind }: DescMethod): HttpHandler {
  const ways = methodKind === "bidi_streaming" ? "over HTTP/2 with gRPC" : "with gRPC, gRPC-Web";
  const message =
    `${name} is a streaming RPC, which plain JSON cannot carry. Call it ${ways} or Connect's streaming protocol ` +
    "(Content-Type: application/connect+json, with a zero byte and a 4-byte big-endian length before each message), " +
    `for instance: grpcurl -H "Authorization: Bearer TOKEN" -d '{}' HOST:PORT ${parent.typeName}/${name}`;
  return turnAway(new ConnectError(message, Code.InvalidArgument), 415);
}
