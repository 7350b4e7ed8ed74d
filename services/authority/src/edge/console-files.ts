import { readFile } from "node:fs/promises";
import type { HttpHandler } from "@quorate/runtime";

/** Only these and the manual are served, so no request names another path on the disk. */
const files = new Map([
  ["/", { name: "index.html", type: "text/html; charset=utf-8" }],
  ["/index.html", { name: "index.html", type: "text/html; charset=utf-8" }],
  ["/app.js", { name: "app.js", type: "text/javascript; charset=utf-8" }],
  ["/app.css", { name: "app.css", type: "text/css; charset=utf-8" }],
  ["/favicon.svg", { name: "favicon.svg", type: "image/svg+xml" }],
]);

const safetyHeaders = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cache-control": "no-cache",
};

/** Answers every request that is not an RPC. */
export function serveConsole(directory: URL): HttpHandler {
  return async (request, response) => {
    const reading = request.method === "GET" || request.method === "HEAD";
    const file = reading ? fileAt(request.url?.split("?")[0] ?? "") : undefined;
    const body = file && (await readFile(new URL(file.name, directory)).catch(() => undefined));
    if (file && body) response.writeHead(200, { ...safetyHeaders, "content-type": file.type });
    else response.writeHead(404, { ...safetyHeaders, "content-type": "text/plain" });
    response.end(body ?? "not found\n");
  };
}

function fileAt(path: string): { name: string; type: string } | undefined {
  return /^\/docs\/[a-z]+\.html$/.test(path)
    ? { name: path.slice(1), type: "text/html; charset=utf-8" }
    : files.get(path);
}
