import { createServer } from "node:http";
import type { Meter } from "@opentelemetry/api";
import { PrometheusSerializer } from "@opentelemetry/exporter-prometheus";
import type { Resource } from "@opentelemetry/resources";
import { AggregationTemporality, InstrumentType, MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import type { HttpHandler } from "./guard-handler.ts";
import { listen } from "./listen.ts";
import type { Logger } from "./ports.ts";
import { withProbes } from "./probes.ts";
import { observeProcess } from "./process-metrics.ts";

export interface Metrics {
  readonly meter: Meter;
  close(): void;
}

export interface MetricsParts {
  readonly resource?: Resource;
  readonly log: Logger;
  /** Why the process is not ready. Empty if it is. */
  readonly problem: () => string;
}

/** The stock Prometheus reader repeats a gauge's last value for ever, so a past leader would go on reporting as one. */
class ScrapeReader extends MetricReader {
  constructor() {
    const { DELTA, CUMULATIVE } = AggregationTemporality;
    super({
      aggregationTemporalitySelector: (type) => (type === InstrumentType.OBSERVABLE_GAUGE ? DELTA : CUMULATIVE),
    });
  }

  protected async onForceFlush(): Promise<void> {}
  protected async onShutdown(): Promise<void> {}
}

/** Serves Prometheus text at /metrics, and the probes, over plain HTTP. */
export async function servePrometheus(address: string, { resource, log, problem }: MetricsParts): Promise<Metrics> {
  const reader = new ScrapeReader();
  const meter = new MeterProvider({ ...(resource && { resource }), readers: [reader] }).getMeter("quorate");
  const serializer = new PrometheusSerializer(undefined, false, undefined, false, true);
  // A collection empties the gauges, so scrapes that overlap share one.
  let page: Promise<string> | undefined;
  async function collect(): Promise<string> {
    const { resourceMetrics, errors } = await reader.collect({ timeoutMillis: 2000 });
    for (const error of errors) log.warn({ cause: String(error) }, "a metric could not be read");
    page = undefined;
    return serializer.serialize(resourceMetrics);
  }
  const scrape: HttpHandler = async (request, response) => {
    const found = request.url?.split("?")[0] === "/metrics";
    if (found) page ??= collect();
    const text = (found && (await page)) || "not found\n";
    response.writeHead(found ? 200 : 404, { "content-type": "text/plain; version=0.0.4; charset=utf-8" });
    response.end(text);
  };
  const server = createServer(withProbes(problem, scrape));
  log.info({ address: await listen(server, address) }, "serving metrics");
  const stopSampling = observeProcess(meter);
  return {
    meter,
    close() {
      stopSampling();
      server.close().closeAllConnections();
    },
  };
}
