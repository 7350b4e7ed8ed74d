import { cors } from "@connectrpc/connect";
import { lineageHeaders } from "@quorate/client/lineage";
import type { HttpHandler } from "@quorate/runtime";

const lineage = Object.values(lineageHeaders);
const preflightHeaders = {
  "access-control-allow-methods": cors.allowedMethods.join(),
  "access-control-allow-headers": [
    ...cors.allowedHeaders,
    "Authorization",
    "traceparent",
    "tracestate",
    ...lineage,
  ].join(),
  "access-control-max-age": "7200",
};
const exposedHeaders = [...cors.exposedHeaders, ...lineage].join();

/** Lets pages from these origins, or from any with "*", read the answers. They still need a token. */
export function withCors(origins: readonly string[], handler: HttpHandler): HttpHandler {
  if (origins.length === 0) return handler;
  return (request, response) => {
    const { origin } = request.headers;
    response.setHeader("vary", "Origin");
    if (origin === undefined || !(origins.includes(origin) || origins.includes("*"))) return handler(request, response);
    response.setHeader("access-control-allow-origin", origin);
    response.setHeader("access-control-expose-headers", exposedHeaders);
    if (request.method !== "OPTIONS") return handler(request, response);
    response.writeHead(204, preflightHeaders);
    response.end();
  };
}
