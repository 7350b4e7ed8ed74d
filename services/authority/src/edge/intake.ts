import type { DescMethod, DescService } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import type { HttpHandler } from "@quorate/runtime";
import type { Clock } from "@quorate/runtime/ports";
import { refuse } from "@quorate/state";
import type { Connections } from "./connections.ts";
import { errorOf } from "./errors.ts";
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
const maxTokenlessStreams = 1000;
const tokenlessStream = /^\/grpc\..*\/(Watch|ServerReflectionInfo)$/;

const backlogFull = overloaded(`this connection has ${maxBacklog} calls of this RPC waiting to start`);
const tokenlessFull = overloaded(`this authority has ${maxTokenlessStreams} health and reflection streams open`);

/**
 * What happens to a request before its token is looked at. Each RPC of each connection waits in a lane of its own, so a
 * burst delays only itself.
 */
export function withIntake({ clock, connections, recorder, services }: IntakeParts, handler: HttpHandler): HttpHandler {
  const pacer = new Pacer(clock);
  const methods = new Map(services.flatMap(({ methods }) => methods.map((method) => [pathOf(method), method])));
  let tokenless = 0;

  return (request, response) => {
    const connection = connections.find(request.socket);
    if (!connection) return void response.destroy();
    const path = request.url?.split("?", 1)[0] ?? "";
    const method = methods.get(path);
    const lane = method ? connection.id + path : connection.id;
    const isTokenless = !method && tokenlessStream.test(path);
    let closed = false;
    connections.requestBegan(connection);
    if (isTokenless) tokenless++;
    response.once("close", () => {
      closed = true;
      connections.requestEnded(connection);
      if (isTokenless) tokenless--;
    });

    if (isTokenless && tokenless > maxTokenlessStreams) return tokenlessFull(request, response);
    if (pacer.waiting(lane) >= maxBacklog) {
      if (method) recorder.ended(method.name, "resource_exhausted");
      recorder.refused("OVERLOADED");
      return backlogFull(request, response);
    }
    pacer.add(lane, () => {
      if (closed) return method && recorder.ended(method.name, "canceled");
      const misused = method && method.methodKind !== "unary" && isPlainJson(request.headers["content-type"]);
      (misused ? explainStreaming(method) : handler)(request, response);
    });
  };
}

function pathOf({ parent, name }: DescMethod): string {
  return `/${parent.typeName}/${name}`;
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
