import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export type Attributes = Record<string, unknown>;

export interface CollectedSpan {
  traceId: string;
  spanId: string;
  /** Empty for a root. */
  parentSpanId: string;
  name: string;
  /** `node`, `authority` or `audit`. */
  service: string;
  /** For a node, its name. */
  instance: string;
  /** Milliseconds since 1970. */
  start: number;
  end: number;
  attributes: Attributes;
  /** Set if the span failed. */
  error: string | undefined;
}

interface KeyValues {
  attributes?: { key: string; value: Attributes }[];
}

interface OtlpSpan extends KeyValues, Pick<CollectedSpan, "traceId" | "spanId" | "name"> {
  parentSpanId?: string;
  startTimeUnixNano: string;
  endTimeUnixNano: string;
  status?: { code?: number; message?: string };
}

interface OtlpExport {
  resourceSpans: { resource: KeyValues; scopeSpans: { spans: OtlpSpan[] }[] }[];
}

const keptSpans = 100_000;
const errorStatus = 2;

function attributesOf({ attributes = [] }: KeyValues): Attributes {
  return Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
}

function* spansOf({ resourceSpans }: OtlpExport): Generator<CollectedSpan> {
  for (const { resource, scopeSpans } of resourceSpans) {
    const source = attributesOf(resource);
    for (const span of scopeSpans.flatMap((scope) => scope.spans)) {
      yield {
        traceId: span.traceId,
        spanId: span.spanId,
        parentSpanId: span.parentSpanId ?? "",
        name: span.name,
        service: String(source["service.name"]).replace(/^quorate-/, ""),
        instance: String(source["service.instance.id"]),
        start: Number(span.startTimeUnixNano) / 1e6,
        end: Number(span.endTimeUnixNano) / 1e6,
        attributes: attributesOf(span),
        error: span.status?.code === errorStatus ? (span.status.message ?? "") : undefined,
      };
    }
  }
}

/** Receives spans over OTLP/HTTP in JSON, on loopback, and keeps the newest in memory. */
export class SpanCollector {
  readonly spans: CollectedSpan[] = [];
  readonly #server: Server = createServer(async (request, response) => {
    try {
      for (const span of spansOf((await json(request)) as OtlpExport)) this.spans.push(span);
      this.spans.splice(0, this.spans.length - keptSpans);
      response.writeHead(200, { "content-type": "application/json" }).end("{}");
    } catch {
      response.writeHead(400).end();
    }
  });

  static async start(): Promise<SpanCollector> {
    const collector = new SpanCollector();
    await once(collector.#server.listen(0, "127.0.0.1").unref(), "listening");
    return collector;
  }

  /** The variables that send a service's spans here, promptly, whatever the caller's own say. */
  get env(): Record<string, string | undefined> {
    const inherited = Object.keys(process.env).filter((name) => name.startsWith("OTEL_"));
    return {
      ...Object.fromEntries(inherited.map((name) => [name, undefined])),
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
      OTEL_BSP_SCHEDULE_DELAY: "100",
    };
  }

  trace(traceId: string): CollectedSpan[] {
    return this.spans.filter((span) => span.traceId === traceId);
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
