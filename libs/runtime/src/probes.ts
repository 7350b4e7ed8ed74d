import type { HttpHandler } from "./guard-handler.ts";

/** Answers `/livez` and `/readyz`, and passes anything else on. Only a restart mends "not live", so nothing else is that. */
export function withProbes(problem: () => string, next: HttpHandler): HttpHandler {
  return (request, response) => {
    const path = request.url?.split("?", 1)[0];
    if (path !== "/livez" && path !== "/readyz") return next(request, response);
    const cause = path === "/readyz" ? problem() : "";
    const headers = { "content-type": "text/plain; charset=utf-8", "x-content-type-options": "nosniff" };
    response.writeHead(cause ? 503 : 200, { ...headers, "cache-control": "no-store" });
    response.end(`${cause || "ok"}\n`);
  };
}
