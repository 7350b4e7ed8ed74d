import {
  type Context,
  type Span as OtelSpan,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  TraceFlags,
  trace,
} from "@opentelemetry/api";
import { getBooleanFromEnv, getNumberFromEnv, getStringFromEnv, parseTraceParent } from "@opentelemetry/core";
import type { Resource } from "@opentelemetry/resources";
import {
  AlwaysOnSampler,
  BasicTracerProvider,
  BatchSpanProcessor,
  ParentBasedSampler,
  type SpanExporter,
  TraceIdRatioBasedSampler,
} from "@opentelemetry/sdk-trace-base";
import { OperatorError } from "./operator-error.ts";
import type { Span, Tracer } from "./ports.ts";

export interface ExportingTracer extends Tracer {
  /** Sends the spans that are still queued. It never rejects, and takes as long as the collector does. */
  flush(): Promise<void>;
}

const defaultRatio = 0.001;
const unsampled: Span = { traceparent: "", set() {}, end() {} };

export function createTracer(resource: Resource, exporter: SpanExporter | undefined): ExportingTracer {
  const scheduledDelayMillis = getNumberFromEnv("OTEL_BSP_SCHEDULE_DELAY") ?? 1000;
  const spanProcessors = exporter ? [new BatchSpanProcessor(exporter, { scheduledDelayMillis })] : [];
  const provider = new BasicTracerProvider({ resource, spanProcessors, sampler: new AlwaysOnSampler() });
  const always = provider.getTracer("quorate");
  // A provider that is given no sampler takes the one that OTEL_TRACES_SAMPLER names.
  const root = new TraceIdRatioBasedSampler(getNumberFromEnv("OTEL_TRACES_SAMPLER_ARG") ?? defaultRatio);
  const sampler = getStringFromEnv("OTEL_TRACES_SAMPLER") ? {} : { sampler: new ParentBasedSampler({ root }) };
  const sampling = new BasicTracerProvider({ resource, spanProcessors, ...sampler }).getTracer("quorate");

  return {
    root(name, options) {
      const tracer = options.always ? always : sampling;
      const settings = { kind: SpanKind.SERVER, attributes: options.attributes ?? {} };
      return wrap(tracer.startSpan(name, settings, contextOf(options.traceparent)));
    },
    child(name, traceparent, attributes = {}) {
      if (traceparent === "") return unsampled;
      const parent = contextOf(traceparent);
      const flags = trace.getSpanContext(parent)?.traceFlags ?? TraceFlags.NONE;
      return flags & TraceFlags.SAMPLED ? wrap(always.startSpan(name, { attributes }, parent)) : unsampled;
    },
    flush: () => provider.forceFlush().catch(() => {}),
  };
}

/** The exporter that the standard variables ask for. Its code is loaded only if there is an endpoint. */
export async function exporterFromEnvironment(): Promise<SpanExporter | undefined> {
  const setting = (name: string): string | undefined =>
    getStringFromEnv(`OTEL_EXPORTER_OTLP_TRACES_${name}`) ?? getStringFromEnv(`OTEL_EXPORTER_OTLP_${name}`);
  const disabled = getBooleanFromEnv("OTEL_SDK_DISABLED") || getStringFromEnv("OTEL_TRACES_EXPORTER") === "none";
  const endpoint = setting("ENDPOINT");
  if (disabled || endpoint === undefined) return undefined;
  if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint)) {
    throw new OperatorError("OTEL_EXPORTER_OTLP_ENDPOINT must be a URL, such as http://collector:4318");
  }
  switch (setting("PROTOCOL") ?? "http/protobuf") {
    case "http/protobuf":
      return new (await import("./otlp.ts")).ProtobufExporter();
    case "http/json":
      return new (await import("./otlp.ts")).JsonExporter();
    default:
      throw new OperatorError("OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf or http/json");
  }
}

function contextOf(traceparent: string | undefined): Context {
  const parent = traceparent ? parseTraceParent(traceparent) : null;
  return parent ? trace.setSpanContext(ROOT_CONTEXT, { ...parent, isRemote: true }) : ROOT_CONTEXT;
}

function wrap(span: OtelSpan): Span {
  if (!span.isRecording()) return unsampled;
  const { traceId, spanId } = span.spanContext();
  return {
    traceparent: `00-${traceId}-${spanId}-01`,
    set: (attributes) => span.setAttributes(attributes),
    end(failure) {
      if (failure !== undefined) span.setStatus({ code: SpanStatusCode.ERROR, message: failure });
      span.end();
    },
  };
}
