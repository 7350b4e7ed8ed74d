import { createServer } from "node:http";
import type { Meter } from "@opentelemetry/api";
import { PrometheusExporter } from "@opentelemetry/exporter-prometheus";
import type { Resource } from "@opentelemetry/resources";
import { MeterProvider } from "@opentelemetry/sdk-metrics";
import { listen } from "./listen.ts";
import type { Logger } from "./ports.ts";

export interface Metrics {
  readonly meter: Meter;
  close(): void;
}

/** Serves Prometheus text at /metrics, over plain HTTP. */
export async function servePrometheus(address: string, resource: Resource, log: Logger): Promise<Metrics> {
  const exporter = new PrometheusExporter({ preventServerStart: true, withoutScopeInfo: true });
  const meter = new MeterProvider({ resource, readers: [exporter] }).getMeter("quorate");
  const server = createServer((request, response) => {
    if (request.url?.split("?")[0] === "/metrics") exporter.getMetricsRequestHandler(request, response);
    else response.writeHead(404).end();
  });
  log.info({ address: await listen(server, address) }, "serving metrics");
  return { meter, close: () => server.close().closeAllConnections() };
}
