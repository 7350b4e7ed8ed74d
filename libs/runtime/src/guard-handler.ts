import type { connectNodeAdapter } from "@connectrpc/connect-node";

export type HttpHandler = ReturnType<typeof connectNodeAdapter>;

/** Connect's adapter throws on a request whose host or headers do not parse, which would end the process. */
export function guardHandler(handler: HttpHandler): HttpHandler {
  return (request, response) => {
    try {
      handler(request, response);
    } catch {
      response.writeHead(400);
      response.end();
    }
  };
}
